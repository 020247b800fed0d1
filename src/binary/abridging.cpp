#include "binary/abridging.hpp"

#include <cstring>

#include "binary/bare_code.hpp"
#include "binary/code_object.hpp"
#include "binary/fatbin.hpp"
#include "binary/kpack.hpp"
#include "binary/pe.hpp"
#include "util/bytes.hpp"

namespace envresolve::binary {
namespace {

constexpr std::size_t planning_head_size = 64 << 10;
/// There is no second pass, so this is well above what the largest frameworks' symbols take.
constexpr std::uint64_t room_for_tables = 48 << 20;

/// The next place where the mark starts, or the end. It is searched in blocks, which the compiler vectorises.
std::size_t find_mark(std::string_view bytes, std::string_view mark, std::size_t at) {
    constexpr std::size_t block = 256;
    const auto middle = mark.size() / 2;
    const auto last = mark.size() - 1;
    for (; at + block + last <= bytes.size(); at += block) {
        const auto* start = bytes.data() + at;
        unsigned char differences = 0xFF;
        for (std::size_t i = 0; i < block; ++i) {
            const auto here =
                (start[i] ^ mark[0]) | (start[i + middle] ^ mark[middle]) | (start[i + last] ^ mark[last]);
            differences = std::min(differences, static_cast<unsigned char>(here));
        }
        if (differences != 0) continue;
        if (const auto found = bytes.substr(at, block + last).find(mark); found != bytes.npos) return at + found;
    }
    return std::min(bytes.find(mark, at), bytes.size());
}

/// Passes a stream on, and keeps the zero-ended texts that hold a mark.
class MarkedTexts final : public Stream {
public:
    MarkedTexts(Stream& stream, const Strings& marks, const KeepBytes& keep)
        : stream_(stream), marks_(marks), keep_(keep) {}

    std::size_t read(std::span<char> buffer) override {
        const std::string_view bytes(buffer.data(), stream_.read(buffer));
        if (marks_.empty()) return bytes.size();
        keep_texts_in(tail_ + std::string(bytes.substr(0, seam)), offset_ - tail_.size());
        keep_texts_in(bytes, offset_);
        tail_ += bytes.substr(bytes.size() - std::min(bytes.size(), seam));
        tail_.erase(0, tail_.size() - std::min(tail_.size(), seam));
        offset_ += bytes.size();
        return bytes.size();
    }

private:
    static constexpr std::size_t reach = 256;       ///< On each side of a mark.
    static constexpr std::size_t seam = 3 * reach;  ///< On each side of the end of a read.

    void keep_texts_in(std::string_view bytes, std::uint64_t offset) const {
        for (const auto& mark : marks_) {
            for (auto at = find_mark(bytes, mark, 0); at < bytes.size();) {
                const auto near = at - std::min(at, reach);
                const auto start = near + bytes.substr(near, at - near).rfind('\0') + 1;
                const auto after = bytes.substr(at, mark.size() + reach);
                const auto end = at + std::min(after.find('\0'), after.size());
                keep_(offset + start, bytes.substr(start, end - start));
                at = find_mark(bytes, mark, end);
            }
        }
    }

    Stream& stream_;
    const Strings& marks_;
    const KeepBytes& keep_;
    std::uint64_t offset_ = 0;
    std::string tail_;
};

/// Passes a stream on, and records what looks like the table of section names. Only the file's last bytes say where
/// that is, and lld puts it before the static symbols' names, which may take hundreds of megabytes.
class SectionNames final : public Stream {
public:
    SectionNames(Stream& stream, std::uint64_t size) : stream_(stream), recording_(size) {}

    /// The table lies in none of these, and each cubin in them has one of its own.
    void pass_over(std::vector<FileRange> ranges) { passed_over_ = std::move(ranges); }
    const Recording& recording() const { return recording_; }

    std::size_t read(std::span<char> buffer) override {
        const std::string_view bytes(buffer.data(), stream_.read(buffer));
        const auto start = std::exchange(offset_, offset_ + bytes.size());
        const auto holds_them = [&](FileRange range) {
            return start >= range.offset && offset_ - range.offset <= range.length;
        };
        if (std::ranges::any_of(passed_over_, holds_them) && start >= wanted_end_) {
            recent_.clear();
            return bytes.size();
        }
        recent_.erase(0, recent_.size() - std::min<std::size_t>(recent_.size(), reach));
        recent_ += bytes;
        want_surroundings_of_marks();
        recording_.offer(offset_ - recent_.size(), recent_);
        return bytes.size();
    }

private:
    static constexpr std::uint64_t reach = 16 << 10;
    static constexpr int max_candidates = 256;

    void want_surroundings_of_marks() {
        constexpr std::string_view mark = ".shstrtab";
        const auto first = offset_ - recent_.size();
        for (auto at = find_mark(recent_, mark, 0); at < recent_.size(); at = find_mark(recent_, mark, at + 1)) {
            if (first + at <= wanted_end_ || ++candidates_ > max_candidates) continue;
            // Ranges that touch would be joined, and what was recorded of the first would be lost.
            const auto start = std::max(first + at - std::min<std::uint64_t>(at, reach), wanted_end_ + 1);
            wanted_end_ = first + at + reach;
            recording_.want(start, wanted_end_ - start);
        }
    }

    Stream& stream_;
    Recording recording_;
    std::vector<FileRange> passed_over_;
    std::string recent_;  ///< The latest read, and a little of what came before it.
    std::uint64_t offset_ = 0;
    std::uint64_t wanted_end_ = 0;
    int candidates_ = 0;
};

/// Reads from either of two recordings, and notes what is read.
class TracedSource final : public Source {
public:
    TracedSource(const Recording& tables, const Recording& names) : tables_(tables), names_(names) {}
    std::uint64_t size() const override { return tables_.size(); }

    std::unique_ptr<Stream> stream(std::uint64_t offset, std::uint64_t length) const override {
        auto bytes = (tables_.holds(offset, length) ? tables_ : names_).stream(offset, length);
        ends_[offset] = std::max(ends_[offset], offset + length);
        return bytes;
    }

    /// Each byte once.
    void give_to(const KeepBytes& keep) const {
        constexpr std::uint64_t piece = 1 << 20;
        std::uint64_t at = 0;
        for (const auto& [start, end] : ends_) {
            for (at = std::max(at, start); at < end; at = std::min(at + piece, end)) {
                const auto length = std::min(piece, end - at);
                keep(at, (tables_.holds(at, length) ? tables_ : names_).read(at, length, "a table"));
            }
        }
    }

private:
    const Recording& tables_;
    const Recording& names_;
    mutable std::map<std::uint64_t, std::uint64_t> ends_;
};

/// A fault is met again, in the same place, by whoever reads what was kept.
template <class Work>
void allowing_faults(const Work& work) {
    try {
        work();
    } catch (const Error&) {
        return;
    }
}

/// Where a file's GPU code is.
struct CodeSections {
    std::optional<FileRange> modules;
    std::optional<FileRange> bundles;
};

/// Reads all that can be asked of the file.
CodeSections read_all_tables(const Source& source, std::string_view head) {
    CodeSections code;
    if (starts_kpack(head)) {
        allowing_faults([&] { read_kpack(source); });
        return code;
    }
    if (!Elf::is_supported(head)) {
        allowing_faults([&] { code.modules = Pe(source).section(".nv_fatb"); });
        allowing_faults([&] { Pe(source).needed(); });
        return code;
    }
    allowing_faults([&] { code.modules = Elf(source).section(".nv_fatbin"); });
    allowing_faults([&] { code.bundles = Elf(source).section(".hip_fatbin"); });
    allowing_faults([&] { kpack_name_of(Elf(source), source); });
    allowing_faults([&] { Elf(source).linkage(); });
    allowing_faults([&] { Elf(source).imports(); });
    allowing_faults([&] { Elf(source).symbol_names(); });
    allowing_faults([&] { Elf(source).forward_compatibility_note(); });
    return code;
}

/// Data that looks like a module or a bundle can lead the scan past the start of the real ones.
bool has_met_starts(const FatbinScan& scan, const CodeSections& code) {
    const auto& [modules, bundles] = code;
    if (modules && modules->length != 0 && std::ranges::count(scan.modules, modules->offset, &Module::offset) == 0)
        return false;
    return !bundles || bundles->length == 0 || met_bundle_at(scan.offload, bundles->offset);
}

}  // namespace

bool can_abridge(std::string_view head) {
    if (head.size() < sizeof(Elf64_Ehdr) || starts_cubin(head) || starts_code_object(head)) return false;
    if (Elf::is_supported(head)) return Bytes(head, "the ELF header").get<Elf64_Ehdr>(0).e_type != ET_REL;
    return head.starts_with("MZ") || starts_fatbin(head) || starts_kpack(head);
}

bool abridge(Stream& file, std::uint64_t size, const Strings& marks, const KeepBytes& keep) {
    MarkedTexts texts(file, marks, keep);
    SectionNames stream(texts, size);
    Recording recording(size);
    StreamCursor cursor(stream, recording);
    const std::string head(cursor.peek(planning_head_size).substr(0, planning_head_size));
    keep(0, std::string_view(head).substr(0, sizeof(Elf64_Ehdr)));
    if (starts_kpack(head)) plan_kpack(head, recording);
    if (Elf::is_supported(head)) {
        Elf::plan(head, recording, room_for_tables);
        stream.pass_over(Elf::loaded_ranges(head));
    }
    if (head.starts_with("MZ")) {
        recording.want(0, planning_head_size);
        allowing_faults([&] { Pe::plan(head, recording); });
    }
    const auto scan = scan_fatbins(cursor, every_module, keep);
    cursor.drain();
    if (starts_fatbin(head)) return true;

    const TracedSource traced(recording, stream.recording());
    try {
        const auto code = read_all_tables(traced, head);
        traced.give_to(keep);
        return has_met_starts(scan, code);
    } catch (const Recording::Gap&) {
        return false;
    }
}

}  // namespace envresolve::binary
