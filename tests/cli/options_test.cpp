#include "program.hpp"

namespace ecga::testing {
namespace {

using Usage = ProgramTest;
using Numbers = ProgramTest;
using Config = ProgramTest;

TEST_F(Usage, PrintsItsVersion) { EXPECT_EQ(ecga("--version").out, "ecga " ECGA_VERSION "\n"); }

TEST_F(Usage, EveryListedCommandHasHelpWithAnExample) {
  const std::string overview = ecga("--help").out;
  std::istringstream lines(overview.substr(overview.find("Commands:\n") + 10));
  int listed = 0;
  for (std::string line; std::getline(lines, line) && !line.empty(); ++listed) {
    const std::string name = line.substr(2, line.find(' ', 2) - 2);
    const Outcome help = ecga(name + " --help");
    EXPECT_EQ(help.status, 0) << name;
    EXPECT_TRUE(holds(help.out, "Examples:\n  ")) << name;
    EXPECT_TRUE(holds(help.out, "--backend NAME")) << name;
    EXPECT_EQ(ecga("help " + name).out, help.out);
  }
  EXPECT_GE(listed, 5);
}

TEST_F(Usage, SuggestsTheNearestName) {
  EXPECT_TRUE(is_refused("rnu", {"'rnu'", "did you mean 'run'"}));
  EXPECT_TRUE(is_refused("--verison", {"did you mean '--version'"}));
  EXPECT_TRUE(is_refused("run --lenght 50", {"'--lenght'", "did you mean '--length'"}));
  EXPECT_TRUE(is_refused("run --pop=50", {"did you mean '--population'"}));
  EXPECT_TRUE(is_refused("run --search exakt", {"--search", "did you mean 'exact'"}));
  EXPECT_TRUE(is_refused("run --problem onemx", {"did you mean 'onemax'"}));
  EXPECT_TRUE(is_refused("run --without bounds,warmstart", {"did you mean 'warm-start'"}));
}

TEST_F(Usage, RefusesWordsThatMakeNoCommand) {
  EXPECT_TRUE(is_refused("", {"no command"}));
  EXPECT_TRUE(is_refused("--length 50", {"a command must come before '--length'"}));
  EXPECT_TRUE(is_refused("run trap", {"unexpected word 'trap'"}));
  EXPECT_TRUE(is_refused("run -length 50", {"two dashes"}));
  EXPECT_TRUE(is_refused("run --length", {"--length"}));
  EXPECT_TRUE(is_refused("run --log --json", {"--log needs a value"}));
  EXPECT_TRUE(is_refused("run --seed 1 --seed 2", {"--seed is given twice"}));
  EXPECT_TRUE(is_refused("run --json=false", {"--json"}));
  EXPECT_TRUE(is_refused("model", {"needs a FILE"}));
  EXPECT_TRUE(is_refused("model a b", {"unexpected word 'b'"}));
}

TEST_F(Usage, KeepsAMessageToOneLineWhateverWasTyped) {
  EXPECT_TRUE(is_refused("run --search 'a\nb'", {R"('a\x0ab')"}));
  EXPECT_TRUE(is_refused("run '--a\nb='", {}));
}

TEST_F(Numbers, CountsMayBeWrittenInAnyExactWay) {
  for (const char* text : {"1000000", "1e6", "+1000000", "1000000.0", "0.1E7"}) {
    EXPECT_EQ(json_of(std::string("info --population ") + text)["population"], 1'000'000) << text;
  }
}

TEST_F(Numbers, CountsNeitherWrapNorRound) {
  for (const char* text : {"-1", "4294967297", "1e30", "100.5", "nan", "12x", "0x40", "1,000"}) {
    EXPECT_TRUE(is_refused(std::string("run --population ") + text, {"--population", text}));
  }
  EXPECT_TRUE(is_refused("run --seed -1", {"--seed"}));
  EXPECT_TRUE(is_refused("run --seed 18446744073709551616", {"--seed"}));
  EXPECT_EQ(json_of("run --length 5 --seed 18446744073709551615")["seed"].dump(),
            "18446744073709551615");
}

TEST_F(Numbers, RealsAreFiniteAndInRange) {
  EXPECT_TRUE(is_refused("run --target nan", {"--target", "not a number"}));
  EXPECT_TRUE(is_refused("run --target 1e999", {"--target", "not a number"}));
  EXPECT_TRUE(is_refused("run --max-seconds -1", {"--max-seconds", "the least is 0"}));
  EXPECT_TRUE(is_refused("run --crossover 1.5", {"--crossover", "the most is 1"}));
  EXPECT_EQ(json_of("run --length 50 --target -2.5")["generations"], 0);
}

TEST_F(Numbers, SizesHaveBinaryUnits) {
  for (const char* text : {"96M", "96MiB", "'96 mb'", "98304k", "0.09375G", "100663296"}) {
    EXPECT_EQ(json_of(std::string("info --memory-limit ") + text)["available_memory_bytes"],
              96 << 20)
        << text;
  }
  for (const char* text : {"0", "-1G", "G", "8X", "1e30"}) {
    EXPECT_TRUE(is_refused(std::string("info --memory-limit ") + text, {"not a size"}));
  }
}

TEST_F(Config, SetsWhatFlagsDoAndFlagsOverrideIt) {
  write("a.cfg", "length = 40\norder = 4\nseed = 3\nsearch = gm\njson = true\nquiet = false\n");
  const Outcome outcome = ecga("run --config a.cfg --length 20");
  EXPECT_TRUE(holds(outcome.err, "generation 0"));
  EXPECT_EQ(outcome.json()["search"], "gm");
  EXPECT_EQ(outcome.json()["population_hash"],
            json_of("run --length 20 --order 4 --seed 3 --search gm")["population_hash"]);
}

TEST_F(Config, ReadsAsPeopleWriteIt) {
  write("a.cfg",
        "\xef\xbb\xbf# a run\r\n\r\n--length 20\r\n\tMax_Generations:\t0  # none\r\nquiet\r\n"
        "; old\r\nlog = \"a #1.log\" # kept");
  const Json result = json_of("run --config a.cfg");
  EXPECT_EQ(result["length"], 20);
  EXPECT_EQ(result["generations"], 0);
  EXPECT_EQ(read("stderr"), "");
  EXPECT_EQ(Json::parse(read("a #1.log"))["generation"], 0);
}

TEST_F(Config, TakesNoBreakSpacesForBlanksExceptInsideAValue) {
  write("a.cfg",
        "\u00a0 length\u00a0=\u00a020\u00a0\n\u00a0\nmax-generations\u00a00\u00a0# none\n"
        "log = a\u00a0b.log\n");
  const Json result = json_of("run --config a.cfg");
  EXPECT_EQ(result["length"], 20);
  EXPECT_EQ(result["generations"], 0);
  EXPECT_EQ(Json::parse(read("a\u00a0b.log"))["generation"], 0);
}

TEST_F(Config, ErrorsNameTheFileAndTheLine) {
  const std::vector<std::pair<std::string, std::string_view>> cases{
      {"lenght = 50", "did you mean 'length'"},
      {"length = fifty", "'fifty' is not a whole number"},
      {"length =", "needs a value"},
      {"seed = 2", "given twice"},
      {"json = maybe", "true or false"},
      {"[run]", "name = value"},
      {"log = 'open", "not closed"},
      {"config = a.cfg", "command line"}};
  for (const auto& [line, phrase] : cases) {
    write("a.cfg", "seed = 1\n\n" + line + "\n");
    EXPECT_TRUE(is_refused("run --config a.cfg", {"'a.cfg', line 3", phrase}));
  }
  EXPECT_TRUE(is_refused("run --config b.cfg", {"'b.cfg'", "No such file"}));
}

}  // namespace
}  // namespace ecga::testing
