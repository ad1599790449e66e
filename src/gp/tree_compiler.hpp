#pragma once

#include <array>
#include <cstdint>

#include "core/host_device.hpp"
#include "gp/code.hpp"
#include "gp/tree.hpp"

namespace ecga::genetic {

/// The instructions that a tree of `size` nodes may need, with their end. Leaves cost none where
/// they are operands, and there are fewer stores than half the nodes.
[[nodiscard]] ECGA_HOST_DEVICE constexpr std::uint32_t code_room(std::uint32_t size) {
  return size + (size / 2) + 1;
}

/// Turns trees into code: the top of the postfix stack becomes the accumulator, the rest of it
/// registers, and leaves operands. The argument that needs most registers goes first, as Sethi and
/// Ullman showed, so that few are needed however deep the tree.
class TreeCompiler {
 public:
  ECGA_HOST_DEVICE void compile(const Node* tree, unsigned size, Instruction* code) {
    for (unsigned place = 0; place < size; ++place) {
      size_up(tree, place);
    }
    const unsigned root = (size - 1) % max_tree_size;  // The remainder only shows GCC the bounds.
    code[code_[root]] = Instruction(Op::end);
    code_[root] = 0;
    registers_[root] = 0;
    if (size == 1) {
      code[0] = Instruction(Op::load, operand_of(tree[0]));
    }
    for (unsigned place = size; place-- > 0;) {
      if (is_function(tree[place].op)) {
        write(tree, place, code);
      }
    }
  }

 private:
  /// The arguments of a node in the order of their turns. The first `computed` pass through the
  /// accumulator, and the others are leaves.
  struct Turns {
    std::array<unsigned, 3> children;
    unsigned count;
    unsigned computed;
  };

  ECGA_HOST_DEVICE static Operand operand_of(const Node& leaf) {
    return {.source = leaf.op == Op::input ? Source::input : Source::constant,
            .index = leaf.input,
            .value = leaf.value};
  }

  [[nodiscard]] ECGA_HOST_DEVICE Turns turns_of(const Node* tree, unsigned place) const {
    Turns turns{
        .children = children_of(tree, place), .count = arity(tree[place].op), .computed = 1};
    const auto rank = [&](unsigned child) { return code_[child] == 1 ? 0 : 1 + registers_[child]; };
    const auto order = [&](unsigned& a, unsigned& b) {
      if (rank(a) < rank(b)) {
        const unsigned first = b;
        b = a;
        a = first;
      }
    };
    auto& [a, b, c] = turns.children;
    if (turns.count > 1) {
      order(a, b);
      if (turns.count > 2) {
        order(b, c);
        order(a, b);
        turns.computed += rank(c) > 0 ? 1 : 0;
      }
      turns.computed += rank(b) > 0 ? 1 : 0;
    }
    return turns;
  }

  ECGA_HOST_DEVICE void size_up(const Node* tree, unsigned place) {
    unsigned length = 1;
    unsigned needed = 0;
    if (is_function(tree[place].op)) {
      const Turns turns = turns_of(tree, place);
      length = turns.computed;
      for (unsigned turn = 0; turn < turns.computed; ++turn) {
        const unsigned child = turns.children[turn];
        length += code_[child];
        needed = needed > turn + registers_[child] ? needed : turn + registers_[child];
      }
    }
    code_[place] = static_cast<std::uint16_t>(length);
    registers_[place] = static_cast<std::uint8_t>(needed);
  }

  /// Writes the node's own instructions, and tells its arguments where theirs go.
  ECGA_HOST_DEVICE void write(const Node* tree, unsigned place, Instruction* code) {
    const Turns turns = turns_of(tree, place);
    const unsigned last = turns.computed - 1;
    const unsigned free = registers_[place];
    const auto operand = [&](unsigned turn) {
      return turn < last ? Operand{.source = Source::stored,
                                   .index = static_cast<std::uint16_t>(free + turn)}
                         : operand_of(tree[turns.children[turn]]);
    };

    unsigned next = code_[place];
    for (unsigned turn = 0; turn <= last; ++turn) {
      const unsigned child = turns.children[turn];
      const unsigned length = code_[child];
      if (length == 1) {
        code[next] = Instruction(Op::load, operand(turn));
      }
      code_[child] = static_cast<std::uint16_t>(next);
      registers_[child] = static_cast<std::uint8_t>(free + turn);
      next += length;
      if (turn < last) {
        code[next++] = Instruction(Op::store, operand(turn));
      }
    }

    const Op op = tree[place].op;
    const unsigned held = turns.children[last];
    unsigned one = last == 0 ? 1 : 0;
    unsigned other = last == 2 ? 1 : 2;
    if (turns.count == 1) {
      code[next] = Instruction(op);
    } else if (turns.count == 2) {
      code[next] = Instruction(with_accumulator_at(op, held == place - 1 ? 1 : 0), operand(one));
    } else {
      const unsigned before =
          (turns.children[one] < held ? 1 : 0) + (turns.children[other] < held ? 1 : 0);
      if (turns.children[one] > turns.children[other]) {
        other = one;
        one = 3 - last - other;
      }
      code[next] = Instruction(with_accumulator_at(op, before), operand(one), operand(other));
    }
  }

  // For each subtree: its length in instructions and the registers that it needs, until its parent
  // is written; then where its code starts, and its first free register.
  std::array<std::uint16_t, max_tree_size> code_;
  std::array<std::uint8_t, max_tree_size> registers_;
};

}  // namespace ecga::genetic
