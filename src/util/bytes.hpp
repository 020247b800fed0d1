#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "util/error.hpp"

namespace envresolve::inline util {

/// Bounds-checked, little-endian access to untrusted bytes. `what` names the structure in errors.
class Bytes {
public:
    Bytes(std::string_view data, std::string_view what) : data_(data), what_(what) {}

    std::size_t size() const { return data_.size(); }
    std::string_view view() const { return data_; }

    Bytes slice(std::uint64_t offset, std::uint64_t length) const {
        if (offset > size() || length > size() - offset) {
            throw bad_input("{} is cut short: it has {} bytes, and {} are needed at offset {}", what_, size(), length,
                            offset);
        }
        return {data_.substr(offset, length), what_};
    }

    /// A copy of a number or a plain record.
    template <class T>
    T get(std::uint64_t offset) const {
        static_assert(std::endian::native == std::endian::little);
        T value;
        std::memcpy(&value, &slice(offset, sizeof value).data_.front(), sizeof value);
        return value;
    }

    std::uint16_t u16(std::uint64_t offset) const { return get<std::uint16_t>(offset); }
    std::uint32_t u32(std::uint64_t offset) const { return get<std::uint32_t>(offset); }
    std::uint64_t u64(std::uint64_t offset) const { return get<std::uint64_t>(offset); }

    /// Up to the next zero byte, or the end.
    std::string_view c_string(std::uint64_t offset) const {
        slice(offset, 1);
        return data_.substr(offset, data_.find('\0', offset) - offset);
    }

private:
    std::string_view data_;
    std::string_view what_;
};

/// What `Bytes::get` reads a number or a plain record from.
template <class T>
std::string_view bytes_of(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace envresolve::inline util
