#include <gmock/gmock.h>

#include <map>

#include "problems/files/text_problem.hpp"

namespace ecga::graphs_test {
namespace {

using testing::read_text;
constexpr FileOptions as_graph{.format = FileFormat::maxcut};
constexpr FileOptions as_qubo{.format = FileFormat::qubo};
constexpr FileOptions as_ising{.format = FileFormat::ising};

/// Of every string, and then 1 if it is minimised.
std::vector<double> fitnesses(std::string_view text, const FileOptions& options = {}) {
  const ProblemFile file = read_text(text, options);
  EXPECT_THAT(file.warnings, ::testing::IsEmpty()) << text;
  std::vector<double> all;
  for (const Score score :
       testing::scores_of(*file.problem, testing::all_strings(file.problem->length()))) {
    all.push_back(file.problem->fitness(score));
  }
  all.push_back(file.problem->sense() == Sense::minimize ? 1 : 0);
  return all;
}

TEST(GraphFile, EveryWayToWriteAGraphGivesItsCuts) {
  const std::vector<double> weighted = fitnesses("4 4\n1 2 2\n1 3 -1.5\n2 3 1\n3 4 5\n");
  for (const std::string_view text :
       {"c x\np edge 4 4\nn 1 7\ne 1 2 2\ne 1 3 -1.5\ne 2 3\ne 3 4 5\n",
        "p sp 4 5\na 1 2 2\na 2 1 2\na 1 3 -1.5\na 2 3 1\na 3 4 5\n",
        "%%MatrixMarket matrix coordinate real symmetric\n% x\n4 4 5\n2 1 2\n3 1 -1.5\n3 2 1\n4 3 "
        "5\n4 4 9\n",
        "%%MatrixMarket matrix coordinate real general\n4 4 5\n2 1 2\n1 2 2\n3 1 -1.5\n3 2 1\n4 3 "
        "5\n",
        "%%MatrixMarket matrix array real symmetric\n4 4\n0\n2\n-1.5\n0\n0\n1\n0\n0\n5\n0\n"}) {
    EXPECT_EQ(fitnesses(text), weighted) << text;
    EXPECT_EQ(fitnesses(text, as_graph), weighted) << text;
  }
  for (const std::string_view text :
       {"0 1 2\n0 2 -1.5\n1 2 1\n2 3 5\n", "% x\n1 2 2\n1 3 -1.5\n2 3 1\n3 4 5\n4 3 5\n",
        "0 1 {'weight': 2}\n0 2 {'weight': -1.5}\n1 2 {}\n2 3 {'weight': 5}\n",
        "cost from to\n2 0 1\n-1.5 0 2\n1 1 2\n5 2 3\n",
        "city1 weight city2\n0 2 1\n0 -1.5 2\n1 1 2\n2 5 3\n",
        "city1 city2 weight\n0 1 2\n0 2 -1.5\n1 2 1\n2 3 5\n",
        "c from to\n0 1 2\n0 2 -1.5\n1 2 1\n2 3 5\n",
        "id,neighbour,weight\n0,1,2\n0,2,-1.5\n1,2,1\n2,3,5\n",
        "Weight,source,target\n2,0,1\n-1.5,0,2\n1,1,2\n5,2,3\n",
        "source,target,weight\n0,1,2\n0,2,-1.5\n1,2,1\n2,3,5\n",
        "0;1;2\r\n0;2;-1,5\r\n1;2;1\r\n2;3;5\r\n",
        ",u,v,w\n0,1,2,2\n1,1,3,-1.5\n2,2,3,1\n3,3,4,5\n",
        "0 2 -1.5 0\n2 0 1 0\n-1.5 1 0 5\n0 0 5 0\n", "4\n0 2 -1.5 0\n0 0 1 0\n0 0 0 5\n0 0 0 0\n",
        "0,1,2,3\n0,2,-1.5,0\n2,0,1,0\n-1.5,1,0,5\n0,0,5,0\n",
        ",a,b,c,d\na,0,2,-1.5,0\nb,2,0,1,0\nc,-1.5,1,0,5\nd,0,0,5,0\n",
        "\t0\t1\t2\t3\n0\t0\t2\t-1.5\t0\n1\t2\t0\t1\t0\n2\t-1.5\t1\t0\t5\n3\t0\t0\t5\t0\n"}) {
    EXPECT_EQ(fitnesses(text, as_graph), weighted) << text;
    EXPECT_TRUE(testing::refuses([&] { return read_text(text); }, "--format")) << text;
  }
  EXPECT_EQ(fitnesses("4 4\n0 1 2\n0 2 -1.5\n1 2 1\n2 3 5\n"), weighted);

  const std::vector<double> path = fitnesses("3 2\n1 2 1\n2 3 1\n");
  for (const std::string_view text :
       {"p col 3 4\ne 1 2\ne 2 1\ne 2 3\ne 3 2\n",
        "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n", "0 1\n1 2\n",
        "1 2\n2 3\n2 3\n", "from,to\n1,2\n2,3\n", "0 1 {}\n1 2 {}\n", "0 1 0\n1 0 1\n0 1 0\n",
        "0 1 1\n1 2 1\n2 0 0\n"}) {
    EXPECT_EQ(fitnesses(text, as_graph), path) << text;
  }
}

TEST(GraphFile, EveryEntryOfAQuboOrAnIsingModelCounts) {
  const std::vector<double> qubo{0, 1, -4, 2, 1};
  const std::vector<double> ising{8, 0, -10, 2, 1};
  EXPECT_EQ(fitnesses("# vartype=BINARY\n0 0 1\n0 1 5\n1 1 -4\n"), qubo);
  EXPECT_EQ(fitnesses("# vartype=SPIN\n0 0 1\n0 1 5\n1 1 -4\n"), ising);
  for (const std::string_view text :
       {"1 2\n3 -4\n", "1,5\n0,-4\n", "2 3\n1 1 1\n1 2 5\n2 2 -4\n",
        "0 0 1\n0 1 2\n1 0 3\n1 1 -4\n", "i j value\n1 1 1\n1 2 5\n2 2 -4\n",
        "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 1\n2 1 2.5\n2 2 -4\n"}) {
    EXPECT_EQ(fitnesses(text, as_qubo), qubo) << text;
    EXPECT_EQ(fitnesses(text, as_ising), ising) << text;
  }
}

TEST(GraphFile, SaysWhatIsWrongOrAmbiguous) {
  const std::map<std::string_view, std::string_view> causes{
      {"p edge 3 3\ne 1 2\n", "the file is cut short"},
      {"p edge 3 1\ne 1 4\n", "line 2: an index is '4'"},
      {"p edge 99999999999 1\ne 1 2\n", "from 1 to 16777216"},
      {"%%MatrixMarket matrix coordinate complex general\n2 2 0\n", "line 1: the banner must"},
      {"%%MatrixMarket matrix coordinate real general\n2 3 0\n", "must be square"},
      {"%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 1\n2 1 3\n", "must be symmetric"},
      {"%%MatrixMarket matrix array real general\n9999999 9999999\n1\n",
       "ends before row 2 of column 1"},
      {"0 1 0 0\n2 0 0 0\n0 0 0 0\n0 0 0 0\n", "line 1: a graph's matrix must be symmetric"},
      {"0 1\n1 2\n2 3 4\n", "line 3: the row has 3 numbers, but the first has 2"},
      {"0 2\n1 2\n2.5 3\n", "line 3: an index is 2.5"},
      {"0,1\n1,2\n2,x\n", "line 3: column 2"},
      {"0 1 1\n1 2 1e300\n", "line 2: a weight of 2^53 or more"},
      {"id,source,target\n1,1,2\n2,2,3\n3,3,4\n4,1,4\n", "line 1: the column 'id' is not an end"},
      {"src,dst,Edge_ID\n1,2,1\n2,3,2\n3,4,3\n1,4,4\n", "the column 'Edge_ID' is not an end"},
      {"id,a,b,weight\n1,1,2,5\n2,2,3,5\n", "the column 'id' is not an end"},
      {"count source target\n1 1 2\n2 2 3\n3 3 4\n4 1 4\n",
       "line 1: the column 'count' is not an end"},
      {"1,,0,3\n0,,1,0\n0,,1,4\n2,,0,15\n", "line 1: a column is empty"},
      {"1 2 3 4\n5 6 7 8\n", "neither a square matrix nor a list"}};
  for (const auto& [text, cause] : causes) {
    EXPECT_TRUE(testing::refuses([&, &text = text] { return read_text(text, as_graph); }, cause))
        << text;
  }
  EXPECT_TRUE(testing::refuses([] { return read_text("0 0 1\n0 1 5\n1 1 -4\n", as_qubo); },
                               "a matrix or a list of 3"));
  EXPECT_TRUE(testing::refuses([] { return read_text("# vartype=SPIN\n0 1 1\n", as_qubo); },
                               "makes it ising"));
  EXPECT_THAT(read_text("0 1 1\n0 1 2\n", as_graph).warnings,
              ::testing::ElementsAre(::testing::HasSubstr("1 edge is listed again")));
  const ProblemFile headed = read_text("3 2\n1 2\n2 3\n", as_graph);
  EXPECT_THAT(headed.warnings,
              ::testing::ElementsAre(::testing::HasSubstr("the numbers of vertices and edges")));
  EXPECT_EQ(evaluate(*headed.problem, "010"), 2);
}

TEST(GraphFile, HasTheNameThatTheFirstReleaseStoredForIt) {
  const std::map<std::string_view, std::string_view> names{
      {"4 4\n1 2 2\n3 1 -1.5\n1 2 0\n2 1 7\n", "maxcut, 4 bits, content 91a327946baac21b"},
      {"1\n3 4\n1 1 3\n2 1 -1\n1 2 4\n2 3 0\n", "orlib, 3 bits, content a3eb16caeb7ded18"},
      {"p qubo 0 3 1 2\n0 0 3\n0 2 -1.25\n0 1 1\n", "qubo, 3 bits, content c0dcf6a9c107f7a2"},
      {"2\n-1\n1 2 1\n1 1 1\n2 1 2\n2 1 -1\n", "spin, 2 bits, content 8a6ce0b455b209fe"}};
  for (const auto& [text, name] : names) {
    EXPECT_EQ(read_text(text).problem->name(), name);
  }
}

}  // namespace
}  // namespace ecga::graphs_test
