#include "gp/ptx.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <string_view>
#include <utility>

#include "gp/arithmetic.hpp"
#include "gp/trace.hpp"

namespace ecga::genetic {
namespace {

/// The instructions written so far. Each result gets a new register.
struct Listing {
  std::string text;
  unsigned words = 0;
  unsigned truths = 0;
};

/// A word that is known only by its name: a register, or an immediate. To compute with it writes
/// the instruction.
struct Named {
  Named() = default;
  Named(Listing* owner, std::string text) : listing(owner), name(std::move(text)) {}
  // NOLINTNEXTLINE(google-explicit-constructor): so that constants mix with words, as floats do.
  Named(float value) : name(fmt::format("0f{:08X}", bits_of(value))) {}

  /// The same, for an instruction on integers.
  [[nodiscard]] Named as_bits() const {
    return listing != nullptr ? *this : Named(nullptr, "0x" + name.substr(2));
  }

  Listing* listing = nullptr;  ///< Null for an immediate.
  std::string name;
};

/// One operand at least is a register.
Named emit(std::string_view instruction, std::initializer_list<Named> operands) {
  Listing& listing = *std::ranges::find_if(operands, &Named::listing)->listing;
  Named result(&listing, instruction.starts_with("setp") ? fmt::format("%p{}", listing.truths++)
                                                         : fmt::format("%w{}", listing.words++));
  listing.text.append(instruction).append(" ").append(result.name);
  for (const Named& operand : operands) {
    listing.text.append(", ").append(operand.name);
  }
  listing.text += ";\n";
  return result;
}

// A rounding mode that is spelled out forbids the assembler to fuse.
Named operator+(const Named& a, const Named& b) { return emit("add.rn.f32", {a, b}); }
Named operator-(const Named& a, const Named& b) { return emit("sub.rn.f32", {a, b}); }
Named operator*(const Named& a, const Named& b) { return emit("mul.rn.f32", {a, b}); }
Named operator/(const Named& a, const Named& b) { return emit("div.rn.f32", {a, b}); }
Named operator<(const Named& a, const Named& b) { return emit("setp.lt.f32", {a, b}); }
Named operator==(const Named& a, const Named& b) { return emit("setp.eq.f32", {a, b}); }
Named fused(const Named& a, const Named& b, const Named& c) {
  return emit("fma.rn.f32", {a, b, c});
}
Named magnitude(const Named& a) { return emit("abs.f32", {a}); }
Named root(const Named& a) { return emit("sqrt.rn.f32", {a}); }
Named choose(const Named& first, const Named& a, const Named& b) {
  return emit("selp.f32", {a, b, first});
}
Named and_bits(const Named& a, const Named& b) { return emit("and.b32", {a, b.as_bits()}); }
Named or_bits(const Named& a, const Named& b) { return emit("or.b32", {a, b.as_bits()}); }
Named xor_bits(const Named& a, const Named& b) { return emit("xor.b32", {a, b.as_bits()}); }
Named not_bits(const Named& a) { return emit("not.b32", {a}); }
Named add_bits(const Named& a, const Named& b) { return emit("add.u32", {a, b.as_bits()}); }
Named shift_left(const Named& a, unsigned places) {
  return emit("shl.b32", {a, {nullptr, std::to_string(places)}});
}
Named shift_right(const Named& a, unsigned places) {
  return emit("shr.u32", {a, {nullptr, std::to_string(places)}});
}

/// Writes one program on the slot at %at. Returns its output and the target.
std::pair<Named, Named> write_body(Listing& listing, const Instruction* code,
                                   std::uint32_t inputs) {
  std::map<std::uint32_t, Named> columns;
  const auto column = [&](std::uint32_t index) {
    const auto [place, is_new] = columns.try_emplace(index);
    if (is_new) {
      place->second =
          emit("ld.global.nc.b32", {{&listing, fmt::format("[%at+{}]", index * sizeof(Strip))}});
    }
    return place->second;
  };
  const auto leaf = [&](Operand operand) {
    return operand.source == Source::input
               ? column(operand.index)
               : emit("mov.f32", {{&listing, Named(operand.value).name}});
  };
  const auto function = [](Op op, const Named& a, const Named& b, const Named& c) {
    Named result;
    with_function(op, [&](auto tag) { result = apply<tag(), Named>(a, b, c); });
    return result;
  };
  const Named target = column(inputs);
  return {trace<Named>(code, leaf, function), target};
}

/// As tally(), with the output {0} and the target {1}; and then what widens the lane's sum.
struct Measuring {
  std::string_view tally;
  std::string_view widen;
};

constexpr std::array<Measuring, 4> measurings{{
    {.tally = "sub.rn.f32 %a, {0}, {1};\nfma.rn.f32 %sum, %a, %a, %sum;\n",
     .widen = "cvt.f64.f32 %total0, %sum;\n"},
    {.tally = "cvt.f64.f32 %x, {0};\ncvt.f64.f32 %y, {1};\nadd.rn.f64 %total0, %total0, %x;\n"
              "fma.rn.f64 %total1, %x, %x, %total1;\nfma.rn.f64 %total2, %x, %y, %total2;\n",
     .widen = ""},
    {.tally = "setp.gt.f32 %yes, {0}, 0f00000000;\nsetp.gt.xor.f32 %yes, {1}, 0f00000000, %yes;\n"
              "selp.f32 %a, 0f3F800000, 0f00000000, %yes;\nfma.rn.f32 %a, {0}, 0f00000000, %a;\n"
              "add.rn.f32 %sum, %sum, %a;\n",
     .widen = "cvt.f64.f32 %total0, %sum;\n"},
    {.tally = "xor.b32 %a, {0}, {1};\npopc.b32 %a, %a;\nadd.u32 %sum, %sum, %a;\n",
     .widen = "cvt.rn.f64.u32 %total0, %sum;\n"},
}};

/// Finds the warp's task. Then each lane is at its first slot, with %left slots to the chunk's end.
constexpr std::string_view header = R"(.version 6.3
.target sm_75
.address_size 64
.visible .entry {name}(.param .u64 strips, .param .u64 sums, .param .u32 first, .param .u32 count)
.reqntid {threads}
{{
.reg .b32 %w<{words}>, %a, %b, %sum, %lane, %task, %chunk, %program, %left;
.reg .pred %p<{truths}>, %yes;
.reg .b64 %at, %x, %y, %total<3>;
mov.u32 %a, %tid.x;
and.b32 %lane, %a, 31;
shr.u32 %a, %a, 5;
mov.u32 %b, %ctaid.x;
mad.lo.u32 %task, %b, {warps}, %a;
ld.param.u32 %a, [count];
div.u32 %chunk, %task, %a;
rem.u32 %program, %task, %a;
ld.param.u32 %a, [first];
add.u32 %program, %program, %a;
setp.ge.u32 %yes, %chunk, {chunks};
@%yes ret;
mad.lo.s32 %left, %chunk, -{chunk_slots}, {slots};
min.s32 %left, %left, {chunk_slots};
sub.s32 %left, %left, %lane;
ld.param.u64 %at, [strips];
cvta.to.global.u64 %at, %at;
mad.wide.u32 %at, %chunk, {chunk_bytes}, %at;
mad.wide.u32 %at, %lane, 4, %at;
mov.b32 %sum, 0;
mov.b64 %total0, 0;
mov.b64 %total1, 0;
mov.b64 %total2, 0;
setp.le.s32 %yes, %left, 0;
@%yes bra FOLD;
)";

constexpr std::string_view loop_end = R"(add.u64 %at, %at, 128;
sub.s32 %left, %left, 32;
setp.gt.s32 %yes, %left, 0;
@%yes bra PROGRAM{};
bra FOLD;
)";

constexpr std::string_view fold_step = R"(mov.b64 {{%a, %b}}, %total{0};
shfl.sync.bfly.b32 %a, %a, {1}, 31, 0xffffffff;
shfl.sync.bfly.b32 %b, %b, {1}, 31, 0xffffffff;
mov.b64 %x, {{%a, %b}};
add.rn.f64 %total{0}, %total{0}, %x;
)";

constexpr std::string_view footer = R"(setp.ne.u32 %yes, %lane, 0;
@%yes ret;
ld.param.u64 %at, [sums];
cvta.to.global.u64 %at, %at;
mad.wide.u32 %at, %task, 24, %at;
st.global.b64 [%at], %total0;
st.global.b64 [%at+8], %total1;
st.global.b64 [%at+16], %total2;
ret;
}
)";
static_assert(sizeof(Sums) == 24 && lanes == 32);

}  // namespace

std::string write_ptx(const Batch& batch, const Packed& cases) {
  const Measure measure = cases.scoring.measure;
  const Measuring& measuring = measurings.at(static_cast<std::size_t>(measure));
  Listing listing;
  const auto out = std::back_inserter(listing.text);

  listing.text += "PROGRAMS: .branchtargets PROGRAM0";
  for (std::uint32_t i = 1; i < batch.size(); ++i) {
    fmt::format_to(out, ", PROGRAM{}", i);
  }
  listing.text += ";\nbrx.idx %program, PROGRAMS;\n";

  for (std::uint32_t i = 0; i < batch.size(); ++i) {
    fmt::format_to(out, "PROGRAM{}:\n.pragma \"nounroll\";\n", i);
    const auto [output, target] = write_body(listing, batch[i], cases.inputs);
    fmt::format_to(out, fmt::runtime(measuring.tally), output.name, target.name);
    fmt::format_to(out, loop_end, i);
  }

  fmt::format_to(out, "FOLD:\n{}", measuring.widen);
  for (unsigned total = 0; total < (measure == Measure::scaled ? 3 : 1); ++total) {
    for (unsigned distance = lanes / 2; distance > 0; distance /= 2) {
      fmt::format_to(out, fold_step, total, distance);
    }
  }
  using fmt::arg;
  return fmt::format(fmt::runtime(header), arg("name", ptx_kernel_name),
                     arg("threads", ptx_block_threads), arg("warps", ptx_block_threads / lanes),
                     arg("words", listing.words + 1), arg("truths", listing.truths + 1),
                     arg("slots", cases.slots), arg("chunks", cases.chunks()),
                     arg("chunk_slots", chunk_slots),
                     arg("chunk_bytes", (cases.inputs + 1) * sizeof(Strip))) +
         listing.text + std::string(footer);
}

}  // namespace ecga::genetic
