"""--job follows a script or a Kubernetes manifest into its image."""

import json

import pytest
from fleet.profiles import kind, save_fleet

from support.images import SITE, Image, Link, Program, layer, python, torch, unpack
from support.loopback import write
from support.program import causes
from support.registry import Registry

POD = """
apiVersion: v1
kind: ConfigMap
---
apiVersion: batch/v1
kind: Job
spec:
  template:
    spec:
      {placement}
      containers:
        - name: logs
          image: nowhere.invalid/logs
        - name: train
          image: {image}
          resources:
            limits:
              nvidia.com/gpu: 1
""".replace("nowhere.invalid", "127.0.0.1:1")


@pytest.fixture
def registry():
    with Registry() as served:
        served.push("team/app:1", Image(python() | torch()))
        yield served


@pytest.fixture
def check_job(envresolve, tmp_path):
    kinds = [kind(gpu.lower(), gpu, "550.54", partitions=[gpu.lower()]) for gpu in ("A100", "H100")]
    fleet = save_fleet(tmp_path, *kinds)

    def run(lines, *named, partition="a100", code=0):
        write(tmp_path / "job.sh", f"#!/bin/bash\n#SBATCH -p {partition} --gres=gpu:1\n{lines}\n")
        return envresolve.json("check", *named, "--job", "job.sh", "--host", fleet, code=code)

    return run


def squashed(tmp_path, *more, env=()):
    (tmp_path / "images").mkdir()
    files = python() | torch() | dict(*more)
    return Image(files, env=env).save(tmp_path, "squashfs.gzip").rename(tmp_path / "images/app.sqsh")


@pytest.mark.parametrize(
    "lines",
    [
        "apptainer exec --nv images/app.sqsh python train.py",
        'IMAGE=$PWD/images/app.sqsh\nsrun -n 4 singularity -q exec -B /data:/data --env A=b --nv "$IMAGE" python x.py',
        "cd images && apptainer run --nv app.sqsh",
        "srun --container-mounts /a:/a --container-image ./images/app.sqsh python train.py",
        "srun --container-image={host}#team/app:1 --container-workdir=/x bash -c 'python train.py'",
        "#SBATCH --container-image=./images/app.sqsh\npython train.py",
        "apptainer exec --nv docker://{host}/team/app:1 python train.py",
    ],
)
def test_the_scripts_image_is_judged_on_its_partition(check_job, registry, tmp_path, lines):
    squashed(tmp_path)
    lines = lines.replace("{host}", registry.host)
    assert causes(check_job(lines)) == []
    report = check_job(lines, partition="h100", code=1)
    assert (causes(report), report["runs_on"]) == (["arch-too-new"], "-p a100")


def test_the_calls_options_count(check_job, tmp_path):
    other = python("opt/other") | torch("sm_70", site=SITE.replace("/env/", "/other/"))
    squashed(tmp_path, other, env=["NVIDIA_REQUIRE_CUDA=cuda>=12.6"])
    call = "apptainer exec {} images/app.sqsh {} x.py"
    assert causes(check_job(call.format("--nv", "python"))) == []
    assert causes(check_job(call.format("", "python"))) == ["gpu-not-visible"]
    check_job(call.format("--nv", "/opt/other/bin/python"), code=1)
    check_job(call.format("--nv --env CUDA_VISIBLE_DEVICES=-1", "python"), code=1)
    check_job("export APPTAINERENV_CUDA_VISIBLE_DEVICES=\n" + call.format("--nv -e", "python"), code=1)
    check_job(call.format("--nv --overlay more.ext3:ro", "python"), code=3)
    assert causes(check_job("srun --container-image=./images/app.sqsh python x.py", code=1)) == ["driver-too-old"]


def test_the_users_own_packages_come_along_into_apptainer(check_job, envresolve, tmp_path):
    files = {"usr/bin/python3": Link("python3.12"), "usr/bin/python3.12": Program("")}
    root = Image(files | torch(site="usr/local/lib/python3.12/dist-packages")).save(tmp_path, "root")
    unpack(layer(torch("sm_70", "2.1.0", site=".local/lib/python3.12/site-packages")), envresolve.home)
    assert causes(check_job(f"apptainer exec --nv {root} python3 x.py", code=3)) == ["library-shadowed"]
    for option in ("--no-home", "--env PYTHONNOUSERSITE=1"):
        check_job(f"apptainer exec --nv {option} {root} python3 x.py")


def test_an_image_that_cannot_be_found_is_unknown_until_it_is_named(check_job, tmp_path):
    for lines in ("apptainer exec --nv $SCRATCH/$1.sif python x.py", "apptainer exec --nv absent.sif python x.py"):
        assert "cannot be read" in check_job(lines, code=3)["findings"][0]["message"]
    check_job(lines, squashed(tmp_path))


@pytest.fixture
def check_pod(envresolve, registry, tmp_path):
    def labelled(gpu, product):
        return kind(gpu, gpu, "580.65", labels={"nvidia.com/gpu.product": product})

    kinds = labelled("A100", "NVIDIA-A100-SXM4-80GB"), labelled("H100", "NVIDIA-H100-80GB-HBM3")
    fleet = save_fleet(tmp_path, *kinds, scheduler="kubernetes")

    def run(placement, code, flags=("--host", fleet)):
        write(tmp_path / "job.yaml", POD.format(placement=placement, image=f"{registry.host}/team/app:1"))
        return envresolve.json("check", "--job", "job.yaml", *flags, code=code)

    return run


def affinity(**term):
    terms = {"nodeSelectorTerms": [{"matchExpressions": [{"key": "nvidia.com/gpu.product", **term}]}]}
    return "affinity: " + json.dumps({"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}})


@pytest.mark.parametrize(
    ("placement", "code"),
    [
        ("", 1),
        ("nodeSelector: {nvidia.com/gpu.product: NVIDIA-A100-SXM4-80GB, kubernetes.io/os: linux}", 0),
        ("nodeSelector: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3}", 1),
        ("nodeSelector: {cloud.google.com/gke-accelerator: nvidia-tesla-a100}", 0),
        (affinity(operator="NotIn", values=["NVIDIA-H100-80GB-HBM3"]), 0),
        (affinity(operator="Exists"), 1),
        ("nodeSelector: {pool: old}", 3),
        ("nodeSelector: {nvidia.com/gpu.product: Tesla-T4}", 2),
    ],
)
def test_a_pod_is_judged_on_the_nodes_that_it_selects(check_pod, placement, code):
    report = check_pod(placement, code)
    if code == 1:
        assert report["runs_on"] == "nvidia.com/gpu.product=NVIDIA-A100-SXM4-80GB"


def test_without_a_fleet_the_selector_tells_the_gpu(check_pod):
    report = check_pod("nodeSelector: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3}", 1, flags=())
    assert causes(report) == ["arch-too-new"]
