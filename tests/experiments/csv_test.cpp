#include "experiments/csv.hpp"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

namespace ecga {
namespace {

TEST(Csv, TextThatLooksLikeAFormulaIsGuardedAndNumbersAreNot) {
  EXPECT_EQ(csv_line({"=1+1", "+a", "-a", "@a", " =a", "'a", "-2.5", "$a", "a=b", ""}),
            "'=1+1,'+a,'-a,'@a,' =a,''a,-2.5,$a,a=b,\n");
}

TEST(Csv, SeparatorsAndQuotesStayInsideTheirCell) {
  EXPECT_EQ(csv_line({"a,b", "say \"x\"", "a;=b", "=a,b"}),
            "\"a,b\",\"say \"\"x\"\"\",\"a;=b\",\"'=a,b\"\n");
}

TEST(Csv, ALineReadsBackAsItsCells) {
  const Cells cells{"", "=SUM(A1,\"$x\")", "'", "''=", "\"", "\"\"", "-1", "'-1", ",", ""};
  const std::string line = csv_line(cells);
  EXPECT_EQ(parse_csv_line(line.substr(0, line.size() - 1)), cells);
}

TEST(Csv, AnOpenQuoteMakesNoRow) { EXPECT_EQ(parse_csv_line("a,\"b,c"), std::nullopt); }

TEST(Csv, ATableHasOneLineForEachObject) {
  const Json rows = Json::parse(R"([{"a": 1.0, "b": null, "c": "x\ny"},
                                    {"a": 0.1, "b": true, "c": [[0, 1]]}])");
  EXPECT_EQ(csv_table(rows), "a,b,c\n1,,x y\n0.1,true,\"[[0,1]]\"\n");
}

}  // namespace
}  // namespace ecga
