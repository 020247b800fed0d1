#include "os/cache.hpp"

#include <sys/stat.h>

#include "os/file_source.hpp"
#include "util/log.hpp"
#include "util/streams.hpp"

namespace envresolve::os {

Cache::Cache(fs::path folder, std::string_view edition)
    : folder_(std::move(folder)),
      edition_(fmt::format("{} {} {}", ENVRESOLVE_VERSION, identity_of("/proc/self/exe"), edition)) {}

std::optional<Json> Cache::read(std::string_view kind, std::string_view key) const {
    const auto text = read_file_if_possible(folder_ / kind / sha256_of(key)).value_or("");
    const auto [seal, body] = cut(text, "\n");
    if (text.empty() || seal != sha256_of(edition_) + sha256_of(body)) return std::nullopt;
    return parse_json(body);
}

void Cache::write(std::string_view kind, std::string_view key, const Json& value) const {
    write_bytes(kind, key, MemorySource(dump_json(value, -1)));
}

std::shared_ptr<const Source> Cache::read_bytes(std::string_view kind, std::string_view key) const {
    const auto path = folder_ / kind / sha256_of(key);
    if (!is_file(path)) return nullptr;
    try {
        const auto file = std::make_shared<FileSource>(path);
        const auto edition = sha256_of(edition_);
        const auto seal = file->read(0, 2 * edition.size() + 1, "the seal");
        const auto body = std::make_shared<SliceSource>(file, seal.size(), file->size() - seal.size(), "the entry");
        if (seal.starts_with(edition) && seal == edition + sha256_of(*body) + "\n") return body;
    } catch (const Error& error) {
        log(LogLevel::decision, "{} is passed over: {}", path.native(), error.what());
    }
    return nullptr;
}

void Cache::write_bytes(std::string_view kind, std::string_view key, const Source& bytes) const {
    try {
        write_atomically(folder_ / kind / sha256_of(key), [&](const Descriptor& file) {
            // An image's settings may hold secrets.
            ::fchmod(file.get(), S_IRUSR | S_IWUSR);
            file.write_all(sha256_of(edition_) + sha256_of(bytes) + "\n");
            const auto stream = bytes.stream(0, bytes.size());
            char buffer[1 << 16];
            while (const auto count = stream->read(buffer)) file.write_all({buffer, count});
        });
    } catch (const Error& error) {
        log(LogLevel::decision, "not cached: {}", error.what());
    }
}

}  // namespace envresolve::os
