#include "core/names.hpp"

#include <gtest/gtest.h>

#include <array>

#include "support/scratch.hpp"

namespace ecga {
namespace {

constexpr std::array<std::string_view, 4> searches{"exact", "gm", "screened", "reference"};

TEST(Names, FindsAChoice) { EXPECT_EQ(index_of_name("search", "screened", searches), 2U); }

TEST(Names, SuggestsWhatWasMisspeltOrAbbreviated) {
  EXPECT_EQ(nearest_name("exatc", searches), "exact");
  EXPECT_EQ(nearest_name("screend", searches), "screened");
  EXPECT_EQ(nearest_name("ref", searches), "reference");
}

TEST(Names, SuggestsNothingThatIsFarOff) {
  EXPECT_EQ(nearest_name("annealing", searches), "");
  EXPECT_EQ(nearest_name("xy", searches), "");
  EXPECT_EQ(nearest_name("", searches), "");
  constexpr std::array<std::string_view, 3> functions{"add", "sin", "cos"};
  for (const char* other : {"abs", "ln", "pow"}) {
    EXPECT_EQ(nearest_name(other, functions), "");
  }
}

TEST(Names, RefusesAnUnknownNameWithTheChoices) {
  EXPECT_TRUE(testing::refuses([] { return index_of_name("search", "exatc", searches); },
                               "unknown search 'exatc' (did you mean 'exact'?); the choices are "
                               "exact, gm, screened, reference"));
}

TEST(Names, QuotesTextOnOneShortLine) {
  EXPECT_EQ(quote("a\nb\x7f"), "'a\\x0ab\\x7f'");
  EXPECT_EQ(quote(std::string(1000, 'x')), "'" + std::string(200, 'x') + "...'");
}

TEST(Names, GivesBytesInTheLargestUnitThatFits) {
  EXPECT_EQ(format_bytes(512), "0.5 KiB");
  EXPECT_EQ(format_bytes(std::uint64_t{1} << 20U), "1.0 MiB");
  EXPECT_EQ(format_bytes(std::uint64_t{3} << 29U), "1.5 GiB");
  EXPECT_EQ(format_bytes(std::uint64_t{1} << 61U), "2048.0 PiB");
}

}  // namespace
}  // namespace ecga
