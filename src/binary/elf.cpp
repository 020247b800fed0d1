#include "binary/elf.hpp"

#include "util/bytes.hpp"

namespace envresolve::binary {
namespace {

constexpr std::uint64_t max_name_length = 1 << 16, max_length_of_names = 4 << 20;
constexpr std::uint64_t max_records = 10'000;

template <class Record>
std::vector<Record> read_records(const Source& source, std::uint64_t offset, std::uint64_t count,
                                 std::string_view what) {
    const auto bytes = source.read(offset, count * sizeof(Record), what);
    std::vector<Record> records(count);
    for (std::size_t i = 0; i < count; ++i) records[i] = Bytes(bytes, what).get<Record>(i * sizeof(Record));
    return records;
}

template <class Record>
Record read_record(const Source& source, std::uint64_t offset, std::string_view what) {
    return read_records<Record>(source, offset, 1, what).front();
}

/// The program headers that lie within a file's first bytes.
std::vector<Elf64_Phdr> segments_in(std::string_view head) {
    const auto header = Bytes(head, "the ELF header").get<Elf64_Ehdr>(0);
    if (header.e_phoff > head.size()) return {};
    const auto count = std::min<std::uint64_t>(header.e_phnum, (head.size() - header.e_phoff) / sizeof(Elf64_Phdr));
    return read_records<Elf64_Phdr>(MemorySource(head), header.e_phoff, count, "the program headers");
}

bool is_executable_stack(const Elf64_Phdr& segment) {
    return segment.p_type == PT_GNU_STACK && (segment.p_flags & PF_X);
}

/// Any number of records can point at one long name, so the names' total is limited too.
class NameBudget {
public:
    std::string operator()(std::string name) {
        spent_ += name.size();
        if (spent_ > max_length_of_names)
            throw bad_input("corrupt: the names that it links by pass the limit of {}", byte_size(max_length_of_names));
        return name;
    }

private:
    std::uint64_t spent_ = 0;
};

}  // namespace

bool Elf::is_supported(std::string_view head) {
    return head.size() > EI_DATA && head.starts_with(ELFMAG) && head[EI_CLASS] == ELFCLASS64 &&
           head[EI_DATA] == ELFDATA2LSB;
}

Elf::Elf(const Source& source) : source_(source), header_(read_record<Elf64_Ehdr>(source, 0, "the ELF header")) {
    if (!is_supported({reinterpret_cast<const char*>(header_.e_ident), EI_NIDENT})) {
        throw bad_input("not a 64-bit little-endian ELF file");
    }
    source.require(header_.e_shoff, header_.e_shnum * sizeof(Elf64_Shdr), "the section table");
    segments_ = read_records<Elf64_Phdr>(source, header_.e_phoff, header_.e_phnum, "the program headers");
    for (const auto& segment : segments_) {
        // A file of debugging information keeps the headers of a library, but not its content.
        if (segment.p_filesz == 0) continue;
        if (segment.p_type == PT_LOAD) source.require(segment.p_offset, segment.p_filesz, "a segment");
        if (segment.p_type != PT_DYNAMIC || !dynamic_.empty()) continue;
        const auto count = std::min(segment.p_filesz / sizeof(Elf64_Dyn), max_records);
        dynamic_ = read_records<Elf64_Dyn>(source, segment.p_offset, count, "the dynamic section");
        dynamic_.erase(std::ranges::find(dynamic_, DT_NULL, &Elf64_Dyn::d_tag), dynamic_.end());
    }
}

void Elf::plan(std::string_view head, Recording& recording, std::uint64_t tables) {
    // Linkers put the symbol and version tables first, and the section table and its names last. patchelf moves
    // whatever it grows into new segments at the end.
    constexpr std::uint64_t names = 64 << 10;
    const auto header = Bytes(head, "the ELF header").get<Elf64_Ehdr>(0);
    recording.want(header.e_shoff - std::min(header.e_shoff, names), tables);
    recording.want(header.e_phoff, tables / 16);
    std::uint64_t budget = 2 * tables;
    bool past_data = false;
    std::uint64_t first_length = tables;
    for (const auto& segment : segments_in(head)) {
        const bool load = segment.p_type == PT_LOAD;
        if (load && segment.p_offset == 0) first_length = std::min(segment.p_filesz, tables);
        if ((segment.p_type == PT_DYNAMIC || (load && past_data)) && segment.p_filesz <= budget) {
            budget -= segment.p_filesz;
            recording.want(segment.p_offset - std::min(segment.p_offset, names), segment.p_filesz + names);
        }
        past_data = past_data || (load && (segment.p_flags & PF_W));
    }
    recording.want(0, first_length);
}

std::vector<FileRange> Elf::loaded_ranges(std::string_view head) {
    std::vector<FileRange> ranges;
    for (const auto& segment : segments_in(head)) {
        if (segment.p_type == PT_LOAD) ranges.push_back({.offset = segment.p_offset, .length = segment.p_filesz});
    }
    return ranges;
}

std::string Elf::machine() const {
    if (header_.e_machine == EM_X86_64) return "x86_64";
    return header_.e_machine == EM_AARCH64 ? "aarch64" : fmt::format("ELF machine {}", header_.e_machine);
}

std::vector<Elf64_Shdr> Elf::sections() const {
    return read_records<Elf64_Shdr>(source_, header_.e_shoff, header_.e_shnum, "the section table");
}

std::optional<FileRange> Elf::section(std::string_view name) const {
    const auto all = sections();
    if (all.empty()) return std::nullopt;
    if (header_.e_shstrndx >= all.size()) throw bad_input("corrupt: the section table has no names");
    const auto names =
        source_.read(all[header_.e_shstrndx].sh_offset, all[header_.e_shstrndx].sh_size, "the section names");
    for (const auto& section : all) {
        if (section.sh_name >= names.size()) throw bad_input("corrupt: a section's name lies outside its table");
        const auto start = std::string_view(names).substr(section.sh_name, name.size() + 1);
        if (section.sh_type == SHT_NOBITS || start.substr(0, start.find('\0')) != name) continue;
        source_.require(section.sh_offset, section.sh_size, name);
        return FileRange{section.sh_offset, section.sh_size};
    }
    return std::nullopt;
}

std::string Elf::forward_compatibility_note() const {
    const auto note = section(".note.cuda.fwd_compatibility");
    if (!note) return {};
    const auto bytes = source_.read(note->offset, std::min(note->length, max_name_length), "a note");
    // It follows three numbers and its owner's name.
    const auto start = bytes.find('{', sizeof(Elf64_Nhdr));
    return start != bytes.npos ? std::string(Bytes(bytes, "a note").c_string(start)) : "";
}

bool Elf::wants_executable_stack() const { return std::ranges::any_of(segments_, is_executable_stack); }

bool Elf::wants_executable_stack(std::string_view head) {
    return std::ranges::any_of(segments_in(head), is_executable_stack);
}

std::optional<std::uint64_t> Elf::dynamic_value(std::int64_t tag) const {
    const auto entry = std::ranges::find(dynamic_, tag, &Elf64_Dyn::d_tag);
    return entry == dynamic_.end() ? std::nullopt : std::optional(entry->d_un.d_val);
}

std::uint64_t Elf::offset_of(std::uint64_t address) const {
    for (const auto& segment : segments_) {
        if (segment.p_type == PT_LOAD && address >= segment.p_vaddr && address - segment.p_vaddr < segment.p_filesz) {
            return segment.p_offset + (address - segment.p_vaddr);
        }
    }
    throw bad_input("corrupt: the address {:#x} lies in no segment", address);
}

std::string Elf::name_at(std::uint64_t index) const {
    const auto size = dynamic_value(DT_STRSZ).value_or(0);
    if (index >= size) throw bad_input("corrupt: a name lies outside the string table");
    const auto offset = offset_of(dynamic_value(DT_STRTAB).value_or(0)) + index;
    for (const auto length : {std::uint64_t{128}, max_name_length}) {
        const auto bytes = source_.read(offset, std::min(length, size - index), "a name");
        if (bytes.find('\0') != bytes.npos) return bytes.c_str();  // NOLINT(readability-redundant-string-cstr)
    }
    throw bad_input("corrupt: a name has no end");
}

void Elf::read_versions(Linkage& linkage, std::map<unsigned, std::string>* libraries) const {
    NameBudget kept;
    std::uint64_t records = 0;
    const auto count_one = [&] {
        if (++records > max_records) throw bad_input("corrupt: more than {} symbol versions", max_records);
    };
    if (const auto address = dynamic_value(DT_VERNEED)) {
        for (auto at = offset_of(*address);; count_one()) {
            const auto need = read_record<Elf64_Verneed>(source_, at, "a version requirement");
            const auto library = kept(name_at(need.vn_file));
            auto& versions = linkage.needed_versions[library];
            auto item_at = at + need.vn_aux;
            for (unsigned i = 0; i < need.vn_cnt; ++i, count_one()) {
                const auto item = read_record<Elf64_Vernaux>(source_, item_at, "a version requirement");
                if (!(item.vna_flags & VER_FLG_WEAK)) versions.push_back(kept(name_at(item.vna_name)));
                if (libraries != nullptr) (*libraries)[item.vna_other] = kept(library);
                item_at += item.vna_next;
            }
            if (need.vn_next == 0) break;
            at += need.vn_next;
        }
    }
    if (const auto address = dynamic_value(DT_VERDEF)) {
        for (auto at = offset_of(*address);; count_one()) {
            const auto definition = read_record<Elf64_Verdef>(source_, at, "a version definition");
            const auto item = read_record<Elf64_Verdaux>(source_, at + definition.vd_aux, "a version definition");
            linkage.defined_versions.push_back(kept(name_at(item.vda_name)));
            if (definition.vd_next == 0) break;
            at += definition.vd_next;
        }
    }
}

Linkage Elf::linkage() const {
    Linkage linkage;
    NameBudget kept;
    for (const auto& entry : dynamic_) {
        if (entry.d_tag == DT_SONAME) linkage.soname = kept(name_at(entry.d_un.d_val));
        if (entry.d_tag == DT_NEEDED) linkage.needed.push_back(kept(name_at(entry.d_un.d_val)));
        if (entry.d_tag != DT_RPATH && entry.d_tag != DT_RUNPATH) continue;
        const auto joined = kept(name_at(entry.d_un.d_val));
        const auto folders = words(joined, ":");
        auto& search_path = entry.d_tag == DT_RPATH ? linkage.rpath : linkage.runpath;
        search_path.assign(folders.begin(), folders.end());
    }
    read_versions(linkage);
    return linkage;
}

std::string Elf::symbol_names() const {
    const auto address = dynamic_value(DT_STRTAB);
    return address ? source_.read(offset_of(*address), dynamic_value(DT_STRSZ).value_or(0), "the symbol names") : "";
}

void Elf::for_each_symbol(const std::function<void(std::string_view, bool)>& visit) const {
    const auto all = sections();
    const auto table = std::ranges::find(all, Elf64_Word{SHT_DYNSYM}, &Elf64_Shdr::sh_type);
    if (table == all.end()) return;
    const auto names = symbol_names();
    const auto count = table->sh_size / sizeof(Elf64_Sym);
    for (const auto& symbol : read_records<Elf64_Sym>(source_, table->sh_offset, count, "the symbol table")) {
        const auto binding = ELF64_ST_BIND(symbol.st_info);
        const bool defined = symbol.st_shndx != SHN_UNDEF;
        if (binding == STB_LOCAL || (binding == STB_WEAK && !defined)) continue;
        visit(Bytes(names, "the symbol names").c_string(symbol.st_name), defined);
    }
}

std::map<unsigned, std::string> Elf::libraries_by_version() const {
    Linkage linkage;
    std::map<unsigned, std::string> libraries;
    read_versions(linkage, &libraries);
    return libraries;
}

std::vector<ImportedSymbol> Elf::imports() const {
    const auto all = sections();
    const auto table = std::ranges::find(all, Elf64_Word{SHT_DYNSYM}, &Elf64_Shdr::sh_type);
    if (table == all.end()) return {};
    const auto count = table->sh_size / sizeof(Elf64_Sym);
    const auto symbols = read_records<Elf64_Sym>(source_, table->sh_offset, count, "the symbol table");
    std::vector<Elf64_Versym> versions(symbols.size());
    if (const auto address = dynamic_value(DT_VERSYM))
        versions = read_records<Elf64_Versym>(source_, offset_of(*address), count, "the symbols' versions");
    auto libraries = libraries_by_version();
    const auto names = symbol_names();
    NameBudget kept;
    std::vector<ImportedSymbol> found;
    for (std::size_t i = 0; i < symbols.size(); ++i) {
        if (symbols[i].st_shndx != SHN_UNDEF || ELF64_ST_BIND(symbols[i].st_info) != STB_GLOBAL) continue;
        found.push_back({.name = kept(std::string(Bytes(names, "the symbol names").c_string(symbols[i].st_name))),
                         .library = kept(libraries[versions[i]])});
    }
    return found;
}

}  // namespace envresolve::binary
