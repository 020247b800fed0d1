"""A real Slurm in a network namespace of its own, with the driver double on each node."""

import contextlib
import os
import shlex
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from support.program import driver

PROGRAMS = ("slurmctld", "slurmd", "sinfo", "srun", "munged", "ip", "unshare")
PATH = os.environ["PATH"] + ":/usr/sbin:/sbin"


class Node(NamedTuple):
    name: str
    partitions: str
    gres: str = ""
    features: str = ""
    double: dict | None = None  # The arguments of `driver`. Without them no slurmd runs, and the node is down.


def why_unavailable():
    if os.geteuid() != 0:
        return "starting Slurm needs root"
    if missing := [name for name in PROGRAMS if not shutil.which(name, path=PATH)]:
        return f"{', '.join(missing)} not installed"
    if subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode != 0:
        return "a network namespace cannot be made here"
    return None


def wait_for(condition, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)


class Slurm(contextlib.ExitStack):
    """The first partition that a node names is the default."""

    def __init__(self, nodes):
        super().__init__()
        self.nodes = nodes

    def __enter__(self):
        try:
            # A socket's path must be short, so pytest's folders will not do.
            self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="slurm")))
            self.folder.chmod(0o755)
            self.env = {"SLURM_CONF": str(self.folder / "slurm.conf")}
            self.configure()
            self.boot()
        except BaseException:
            self.close()
            raise
        return self

    def join(self):
        """As a `preexec_fn`, it puts the child on the cluster's network."""
        os.setns(self.network, os.CLONE_NEWNET)

    def run(self, *command, check=True, **options):
        environment = {"PATH": PATH} | self.env
        options |= {"env": environment, "preexec_fn": self.join, "capture_output": True, "text": True, "timeout": 60}
        done = subprocess.run([str(word) for word in command], cwd=self.folder, **options)
        assert not check or done.returncode == 0, f"{command}: {done.stderr}"
        return done

    def start(self, *command, **options):
        log = self.enter_context((self.folder / "daemons.log").open("a"))
        options = {"stdout": log, "stderr": log, "preexec_fn": self.join} | options
        child = self.enter_context(subprocess.Popen(command, env={"PATH": PATH} | self.env, **options))
        self.callback(child.kill)
        return child

    def boot(self):
        holder = self.start("unshare", "--net", "sh", "-c", "echo; exec sleep 3600", stdout=-1, preexec_fn=None)
        holder.stdout.readline()
        self.network = os.open(f"/proc/{holder.pid}/ns/net", os.O_RDONLY)
        self.callback(os.close, self.network)
        self.run("ip", "link", "set", "lo", "up")
        # With 127.0.0.1 alone, glibc takes IPv4 for unconfigured and name look-ups fail.
        self.run("ip", "address", "add", "127.0.0.2/8", "dev", "lo")
        (self.folder / "key").write_bytes(os.urandom(128))
        (self.folder / "key").chmod(0o600)
        files = [f"--{kind}-file={self.folder / kind}" for kind in ("key", "pid", "seed")]
        self.start("munged", "--foreground", "--force", f"--socket={self.folder / 'munge'}", *files)
        wait_for((self.folder / "munge").exists, "munged")
        self.start("slurmctld", "-D", "-c")
        wait_for(lambda: self.run("scontrol", "ping", check=False).returncode == 0, "slurmctld")
        living = [node.name for node in self.nodes if node.double is not None]
        for name in living:
            self.start("slurmd", "-D", "-N", name)
        ready = {f"{name}:idle" for name in living}
        wait_for(lambda: ready <= set(self.run("sinfo", "-hN", "-o%N:%T").stdout.split()), "the nodes")
        self.callback(self.drain_queue)

    def queue(self):
        return self.run("squeue", "-h", "-o%j").stdout.split()

    def drain_queue(self):
        self.run("scancel", "--user=root")
        wait_for(lambda: not self.queue(), "jobs to end")

    def configure(self):
        folder = self.folder
        settings = f"""
            ClusterName=test
            SlurmctldHost={socket.gethostname().split(".")[0]}(127.0.0.1)
            SlurmUser=root
            AuthInfo=socket={folder}/munge
            CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
            ProctrackType=proctrack/linuxproc
            SelectType=select/cons_tres
            SelectTypeParameters=CR_CPU
            SlurmdParameters=config_overrides
            SchedulerParameters=sched_interval=1,bf_interval=1,batch_sched_delay=0
            MpiDefault=none
            GresTypes=gpu
            KillWait=1
            StateSaveLocation={folder}/state
            SlurmdSpoolDir={folder}/spool-%n
            SlurmctldPidFile={folder}/slurmctld.pid
            SlurmdPidFile={folder}/%n.pid
            TaskProlog={folder}/prolog
            JobCompType=jobcomp/filetxt
            JobCompLoc={folder}/jobs
        """.split()
        devices, prolog = [], ["#!/bin/sh", 'echo "print Welcome to the {test} cluster"', "case $SLURMD_NODENAME in"]
        partitions = {}
        for port, node in enumerate(self.nodes, 17000):
            line = f"NodeName={node.name} NodeHostname={node.name} NodeAddr=127.0.0.1 Port={port} CPUs=4 RealMemory=100"
            line += f" Gres={node.gres}" * bool(node.gres) + f" Features={node.features}" * bool(node.features)
            for partition in node.partitions.split(","):
                partitions.setdefault(partition, []).append(node.name)
            if node.double is None:
                settings.append(line + " State=DOWN")
                continue
            settings.append(line)
            number = 0
            for *kind, count in (entry.split(":")[1:] for entry in node.gres.split(",") if entry):
                for _ in range(int(count)):
                    device = folder / f"{node.name}-nvidia{number}"
                    device.symlink_to("/dev/null")
                    devices.append(f"NodeName={node.name} Name=gpu File={device}" + "".join(f" Type={t}" for t in kind))
                    number += 1
            exports = [shlex.quote(f"export {name}={value}") for name, value in driver(**node.double).items()]
            prolog.append(f"{node.name}) printf '%s\\n' {' '.join(exports)} ;;")
        for place, (name, members) in enumerate(partitions.items()):
            settings.append(f"PartitionName={name} Nodes={','.join(members)} Default={'NO' if place else 'YES'}")
        (folder / "slurm.conf").write_text("\n".join(settings) + "\n")
        (folder / "gres.conf").write_text("\n".join(devices) + "\n")
        (folder / "prolog").write_text("\n".join([*prolog, "esac"]) + "\n")
        (folder / "prolog").chmod(0o755)
