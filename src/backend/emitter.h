#pragma once

#include "backend/quads.h"

namespace weft::quads {

/// Appends quadruples to a procedure.
class Emitter {
 public:
  Emitter(Procedure& procedure, Mode word) : procedure(procedure), word(word) {}

  Procedure& procedure;
  const Mode word;
  /// Of the source, for what is added.
  int line = 0;

  Quad& add(Quad quad) {
    quad.line = line;
    return procedure.steps.emplace_back(std::move(quad));
  }

  Operand fresh(Mode mode) { return Operand::of(procedure.newRegister(mode)); }

  Operand compute(Op op, Mode mode, const Operand& a, const Operand& b = {}, int detail = 0) {
    return Operand::of(add({op, mode, procedure.newRegister(mode), a, b, detail}).result);
  }
  Operand compute(Op op, Mode mode, const Operand& a, std::int64_t b) {
    return compute(op, mode, a,
                   Operand::constant(mode == Mode::I32 ? static_cast<std::int32_t>(b) : b));
  }
  Operand set(Test test, Mode mode, const Operand& a, const Operand& b) {
    return Operand::of(
        add({Op::Set, mode, procedure.newRegister(Mode::I32), a, b, 0, test}).result);
  }
  void copy(const Operand& target, const Operand& value) {
    add({Op::Copy, procedure.registers[target.id].mode, target.id, value});
  }
  Operand plus(const Operand& address, std::int64_t offset) {
    if (address.kind == Operand::Kind::Frame)
      return {address.kind, address.id, address.value + offset};
    return offset == 0 ? address : compute(Op::Add, word, address, offset);
  }

  /// `bytes` is as `Quad::detail`, or 0 for all of the mode.
  Operand load(Mode mode, const Operand& address, std::int64_t offset, int bytes = 0,
               const Memory& memory = {}) {
    return Operand::of(add({.op = Op::Load,
                            .mode = mode,
                            .result = procedure.newRegister(mode),
                            .a = address,
                            .detail = bytes == 0 || -bytes == bytesOf(mode) ? bytesOf(mode) : bytes,
                            .offset = offset,
                            .memory = memory})
                           .result);
  }
  void store(Mode mode, const Operand& address, std::int64_t offset, const Operand& value,
             int bytes = 0, const Memory& memory = {}) {
    add({.op = Op::Store,
         .mode = mode,
         .a = address,
         .b = value,
         .detail = bytes == 0 ? bytesOf(mode) : bytes,
         .offset = offset,
         .memory = memory});
  }

  void place(int label) { add({.op = Op::Label, .targets = {label}}); }
  void jump(int label) { add({.op = Op::Jump, .targets = {label}}); }
  Quad& branch(Test test, Mode mode, const Operand& a, const Operand& b, int label) {
    return add({.op = Op::Branch, .mode = mode, .a = a, .b = b, .test = test, .targets = {label}});
  }

  /// Room among the locals. The alignment is at most that of the stack.
  Operand reserve(std::int64_t bytes, std::int64_t alignment) {
    const std::int64_t start = (procedure.localBytes + alignment - 1) / alignment * alignment;
    procedure.localBytes = start + bytes;
    return {Operand::Kind::Frame, Operand::Locals, start};
  }

  /// Has the Entry receive one more register.
  Operand receive(Mode mode, int location) {
    const Operand value = fresh(mode);
    procedure.steps[0].results.push_back({value, mode, location});
    return value;
  }
};

}  // namespace weft::quads
