#include "os/program_output.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <atomic>
#include <future>

#include "os/process.hpp"

namespace envresolve::os {
namespace {

/// The bytes go through a named pipe, since run_program keeps all that it is sent.
class ProgramOutput final : public Stream {
public:
    explicit ProgramOutput(const Strings& arguments) : name_(base_name(arguments.at(0))) {
        const auto path = folder_.path() / "output";
        if (::mkfifo(path.c_str(), 0600) != 0) throw system_failure("make a pipe");
        // As we are a writer too, the pipe has no end before the program has opened it.
        pipe_ = Descriptor(::open(path.c_str(), O_RDWR | O_CLOEXEC));
        if (!pipe_) throw system_failure("open a pipe");
        Strings call{"/bin/sh", "-c", R"(exec "$@" >"$0")", path};
        call.insert(call.end(), arguments.begin(), arguments.end());
        const ProcessOptions options{.timeout = std::chrono::hours(12),
                                     .cancelled = [this] { return is_abandoned_.load(); }};
        result_ = std::async(std::launch::async, run_program, call, options);
    }

    ~ProgramOutput() override { is_abandoned_ = true; }

    std::size_t read(std::span<char> buffer) override {
        while (true) {
            const bool has_ended = result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
            pollfd polled{.fd = pipe_.get(), .events = POLLIN};
            if (::poll(&polled, 1, has_ended ? 0 : 10) > 0) return pipe_.read_some(buffer);
            if (has_ended) break;
        }
        const auto& result = result_.get();
        if (result.ok()) return 0;
        throw unavailable("{} {}: {}", name_, result.ending(), trim(result.err));
    }

private:
    std::string name_;
    TemporaryFolder folder_;
    Descriptor pipe_;
    std::atomic<bool> is_abandoned_ = false;
    std::shared_future<ProcessResult> result_;  ///< Last, since its end waits for the program's.
};

}  // namespace

std::unique_ptr<Stream> output_of_program(const Strings& arguments) {
    return std::make_unique<ProgramOutput>(arguments);
}

}  // namespace envresolve::os
