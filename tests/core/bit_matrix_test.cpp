#include <gtest/gtest.h>

#include <ecga/bit_matrix.hpp>

#include "support/scratch.hpp"

namespace ecga {
namespace {

TEST(BitMatrix, KeepsEachVariableInASliceOfItsOwn) {
  BitMatrix matrix(65, 3);
  ASSERT_EQ(matrix.stride(), 2U);
  matrix.set(64, 1, true);
  matrix.set(5, 2, true);
  const BitView view = matrix.view();
  EXPECT_EQ(std::vector(view.words, view.words + 6),
            (std::vector<std::uint64_t>{0, 0, 0, 1, 32, 0}));
  EXPECT_TRUE(view.get(64, 1));
  EXPECT_FALSE(view.get(63, 1));
}

TEST(BitMatrix, ClearsOneBitAlone) {
  BitMatrix matrix = BitMatrix::from_strings({"11", "11"});
  matrix.set(1, 0, false);
  EXPECT_EQ(matrix, BitMatrix::from_strings({"11", "01"}));
}

TEST(BitMatrix, GivesBackTheStringsItWasMadeFrom) {
  const BitMatrix matrix = BitMatrix::from_strings({"100", "011"});
  EXPECT_EQ(matrix.count(), 2U);
  EXPECT_EQ(matrix.length(), 3U);
  EXPECT_TRUE(matrix.get(0, 0));
  EXPECT_EQ(matrix.string(0), "100");
  EXPECT_EQ(matrix.string(1), "011");
  EXPECT_EQ(BitMatrix::from_strings({}), BitMatrix());
}

TEST(BitMatrix, RefusesRaggedStringsAndOtherCharacters) {
  EXPECT_TRUE(testing::refuses([] { return BitMatrix::from_strings({"10", "101"}); },
                               "string 1 has 3 bits, but the first has 2"));
  EXPECT_TRUE(testing::refuses([] { return BitMatrix::from_strings({"102"}); }, "bit 2 is '2'"));
}

}  // namespace
}  // namespace ecga
