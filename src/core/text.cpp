#include "core/text.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <fstream>
#include <system_error>
#include <utility>

#include "core/names.hpp"
#include "core/unpack.hpp"

namespace ecga {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t max_file_bytes = std::size_t{4} << 30U;

template <class Number>
std::optional<Number> parse_all(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  Number number{};
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number);
  return error == std::errc{} && end == last ? std::optional(number) : std::nullopt;
}

bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

/// gzip, xz, zstd, zip or bzip2.
bool is_compressed(std::string_view bytes) {
  return std::ranges::any_of(
             std::array{"\x1f\x8b"sv, "\xfd\x37zXZ"sv, "\x28\xb5\x2f\xfd"sv, "PK\x03\x04"sv},
             [bytes](std::string_view magic) { return bytes.starts_with(magic); }) ||
         (bytes.starts_with("BZh") && bytes.substr(0, 10).ends_with("1AY&SY"));
}

void check_size(std::uintmax_t bytes) {
  if (bytes > max_file_bytes) {
    throw InputError(
        fmt::format("it is larger than the limit of {}", format_bytes(max_file_bytes)));
  }
}

}  // namespace

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return lower;
}

std::optional<double> parse_real(std::string_view text) {
  const std::optional<double> number = parse_all<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<std::uint64_t> parse_count(std::string_view text) {
  if (const auto digits = parse_all<std::uint64_t>(text)) {
    return digits;
  }
  // The wide mantissa keeps 1e19 exact, and tells 2^53 + 1 from its neighbours.
  const auto number = parse_all<long double>(text);
  if (number && *number >= 0 && *number < 0x1p64L && *number == std::floor(*number)) {
    return static_cast<std::uint64_t>(*number);
  }
  return std::nullopt;
}

TextFile::TextFile(const std::filesystem::path& path) : name_(quote(path.string())) {
  try {
    read(path);
  } catch (const InputError& cause) {
    fail(cause.what());
  }
  if (is_utf16(text_)) {
    decode_utf16();
  }
  if (constexpr std::string_view mark = "\xef\xbb\xbf"; text_.starts_with(mark)) {
    next_ = mark.size();
  }
}

void TextFile::read(const std::filesystem::path& path) {
  std::error_code has_no_size;  // As a pipe has none.
  if (const std::uintmax_t size = std::filesystem::file_size(path, has_no_size); !has_no_size) {
    check_size(size);
    text_.reserve(size);
  }
  std::ifstream file(path, std::ios::binary);
  read_unpacked(file, [this](std::string_view bytes) {
    check_size(text_.size() + bytes.size());
    if (text_.size() + bytes.size() > text_.capacity() && text_.size() > unpack_allowance / 32) {
      // Room costs nothing until it is written, and copying would double the time to the limit.
      text_.reserve(std::max<std::size_t>(unpack_allowance, 2 * text_.size()));
    }
    text_ += bytes;
    if (is_compressed(text_)) {
      throw InputError(
          "it is a workbook, or compressed other than once by gzip or xz: unpack it, or save it as "
          "text");
    }
    if (constexpr std::size_t tar_mark = 257; text_.size() > tar_mark &&
                                              text_.compare(tar_mark, 5, "ustar") == 0 &&
                                              text_[tar_mark - 1] == '\0') {
      throw InputError("it is a tar archive: unpack it, and give one of its files");
    }
    if (!is_utf16(text_) && bytes.find('\0') != std::string_view::npos) {
      throw InputError("it holds zero bytes, so it is not text: save it as UTF-8");
    }
  });
}

void TextFile::decode_utf16() {
  std::string utf8(text_.size() / 2 * 3, '\0');
  char* from = text_.data();
  char* to = utf8.data();
  std::size_t unread = text_.size();
  std::size_t room = utf8.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  utf8.resize(utf8.size() - room);
  if (unread != 0 || utf8.find('\0') != std::string::npos) {
    fail("it starts as UTF-16, but is not valid UTF-16: save it as UTF-8");
  }
  text_ = std::move(utf8);
}

std::optional<std::string_view> TextFile::next_line() {
  if (next_ >= text_.size()) {
    return std::nullopt;
  }
  const std::string_view rest = std::string_view(text_).substr(next_);
  const std::string_view line(rest.begin(), std::ranges::find_if(rest, [](char letter) {
                                return letter == '\n' || letter == '\r';
                              }));
  next_ += line.size() + (rest.substr(line.size()).starts_with("\r\n") ? 2 : 1);
  ++line_number_;
  return line;
}

std::string_view TextFile::rest() const {
  return std::string_view(text_).substr(std::min(next_, text_.size()));
}

std::string TextFile::place(std::size_t line) const {
  return fmt::format("{}, line {}", name_, line);
}

void TextFile::fail(std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", name_, cause));
}

void TextFile::fail(std::size_t line, std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", place(line), cause));
}

}  // namespace ecga
