// The least that reading a wheel's libraries can cost: inflates ranges of a file with ISA-L, and keeps nothing.
// usage: inflate_peer FILE THREADS OFFSET LENGTH [OFFSET LENGTH]...
#include <fcntl.h>
#include <isa-l/igzip_lib.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <memory>
#include <string>
#include <thread>
#include <vector>

namespace {

bool inflate_range(int file, off_t offset, off_t length) {
    std::vector<unsigned char> input(128 << 10), output(256 << 10);
    const auto state = std::make_unique<inflate_state>();
    isal_inflate_init(state.get());
    for (const auto end = offset + length; state->block_state != ISAL_BLOCK_FINISH;) {
        if (state->avail_in == 0) {
            const auto count = ::pread(file, input.data(), input.size(), offset);
            if (count <= 0 || offset > end + static_cast<off_t>(input.size())) return false;
            offset += count;
            state->next_in = input.data();
            state->avail_in = static_cast<unsigned>(count);
        }
        state->next_out = output.data();
        state->avail_out = static_cast<unsigned>(output.size());
        if (isal_inflate(state.get()) != ISAL_DECOMP_OK) return false;
    }
    return true;
}

}  // namespace

int main(int count, char** arguments) {
    const int file = count > 4 ? ::open(arguments[1], O_RDONLY) : -1;
    if (file < 0) return 2;
    std::atomic<int> next = 3;
    std::atomic<bool> failed = false;
    std::vector<std::thread> threads(std::stoul(arguments[2]));
    for (auto& thread : threads) {
        thread = std::thread([&] {
            for (int at = next.fetch_add(2); at + 1 < count; at = next.fetch_add(2)) {
                if (!inflate_range(file, std::stol(arguments[at]), std::stol(arguments[at + 1]))) failed = true;
            }
        });
    }
    for (auto& thread : threads) thread.join();
    return failed ? 1 : 0;
}
