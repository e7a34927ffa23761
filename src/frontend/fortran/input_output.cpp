// Input and output, as calls of gfortran's library. Each statement fills a block of parameters.
#include <fmt/core.h>

#include "frontend/fortran/lowering.h"
#include "support/text.h"

namespace weft::fortran {
namespace {

using Form = Term::Form;

constexpr std::int64_t kBlockBytes = 1024;
constexpr int kFlagsAt = 0, kUnitAt = 4, kFileAt = 8;
constexpr int kHasStatus = 1 << 5, kIsListDirected = 1 << 7;

/// How a specifier is stored: a number, the address of a result of 4 or 8 bytes, or a string with
/// its address or its length first.
enum class Slot : char {
  Number = 'n',
  Small = 's',
  Large = 'l',
  AddressFirst = 'a',
  LengthFirst = 'c'
};

struct Parameter {
  Slot slot;
  int offset;
  int flag;
};

/// The fields of each block in order. The flag that says one is given is the next bit each time.
std::optional<Parameter> parameterOf(const std::string& keyword, const std::string& name,
                                     int word) {
  const bool transfers = keyword == "read" || keyword == "write";
  const char* fields =
      transfers ? "n:rec l:size l:- l:descriptor a:fmt c:advance a:internal"
      : keyword == "open"
          ? "n:recl c:file a:status c:access a:form c:blank a:position c:action a:delim c:pad"
      : keyword == "close"   ? "a:status"
      : keyword == "inquire" ? "s:exist s:opened s:number s:named l:nextrec l:recl l:pos a:file "
                               "c:access a:form c:blank a:position c:action "
                               "a:delim c:pad a:name c:sequential a:direct c:formatted "
                               "a:unformatted c:read a:write c:readwrite"
                             : "";
  Parameter next{Slot::Number, 8 + 5 * word, 1 << (transfers ? 9 : 7)};
  for (const std::string& field : split(fields, ' ')) {
    next.slot = static_cast<Slot>(field[0]);
    if (next.slot == Slot::Number) next.offset = (next.offset + 7) / 8 * 8;
    if (field.substr(2) == name) return next;
    // The descriptor of an internal file has no flag.
    if (field != "l:descriptor") next.flag <<= 1;
    next.offset += next.slot == Slot::AddressFirst || next.slot == Slot::LengthFirst ? 2 * word
                   : next.slot == Slot::Number                                       ? 8
                                                                                     : word;
  }
  return std::nullopt;
}

}  // namespace

class Transfer {
 public:
  Transfer(Lowering& lowering, const Statement& statement, Statements& out)
      : l_(lowering),
        b_(lowering.b_),
        statement_(statement),
        keyword_(statement.text),
        out_(out),
        word_(l_.source_.addressBytes),
        block_(l_.temporaryArray("parameters", indexType(l_.arena_), {b_.integer(kBlockBytes / 8)},
                                 out)) {}

  void run() {
    const bool transfers = keyword_ == "read" || keyword_ == "write";
    put(kFileAt, l_.text(statement_.location.file).value);
    put(kFileAt + word_, number(statement_.location.line));
    put(kUnitAt, number(keyword_ == "read" ? 5 : keyword_ == "write" ? 6 : 0));
    for (const auto& [name, value] : statement_.specifiers) specify(name, value);
    put(kFlagsAt, number(flags_));
    invoke("st_" + keyword_, {}, out_);
    for (const Term& item : statement_.terms) transfer(item, out_);
    if (transfers) invoke("st_" + keyword_ + "_done", {}, out_);
    out_.insert(out_.end(), results_.begin(), results_.end());
    int code = 0;
    for (const char* name : {"err", "end", "eor"}) {
      const auto target = statement_.specifiers.find(name);
      ++code;
      if (target != statement_.specifiers.end())
        out_.push_back(b_.when(equal(outcome(), code), {l_.jump(target->second)}));
    }
  }

 private:
  Value number(std::int64_t value) const { return Value(value).typed(intType(l_.arena_)); }

  Value field(int offset, Type* type) const {
    return convert(pointerTo(type), convert(pointerTo(l_.byte_), block_) + offset)[0];
  }

  Value outcome() const { return binary(BinaryOp::BitAnd, field(kFlagsAt, intType(l_.arena_)), 3); }

  void put(int offset, const Value& value) {
    out_.push_back(b_.assign(field(offset, unqualified(value->type())), value));
  }

  void invoke(const std::string& name, std::vector<Expr*> arguments, Statements& out) {
    arguments.insert(arguments.begin(), convert(pointerTo(l_.byte_),
                                                convert(pointerTo(indexType(l_.arena_)), block_)));
    out.push_back(b_.evaluate(
        l_.hostCall("_gfortran_" + name, VoidType::make(l_.arena_), arguments, "input or output")));
  }

  void specify(const std::string& name, const Term& value) {
    if (value.form == Form::Unknown) throw Unsupported{value.text};
    if (isOneOf(name, {"err", "end", "eor"})) {
      flags_ |= name == "err" ? 4 : name == "end" ? 8 : 16;
    } else if (name == "iostat") {
      flags_ |= kHasStatus;
      putResult(8 + 4 * word_, intType(l_.arena_), value, false);
    } else if (name == "unit") {
      if (value.type.category == Category::Character) useInternalFile(value);
      if (value.type.category == Category::Integer)
        put(kUnitAt, convert(intType(l_.arena_), l_.scalar(value, out_).value));
    } else if (name == "fmt" && value.form == Form::Star) {
      flags_ |= kIsListDirected;
    } else if (const auto parameter = parameterOf(keyword_, name, word_); !parameter) {
      throw Unsupported{"input or output"};
    } else if (parameter->slot == Slot::Number) {
      flags_ |= parameter->flag;
      put(parameter->offset, l_.index(value, out_));
    } else if (parameter->slot == Slot::Small || parameter->slot == Slot::Large) {
      flags_ |= parameter->flag;
      putResult(parameter->offset,
                integerType(l_.arena_, parameter->slot == Slot::Small ? 32 : 64, true), value,
                true);
    } else {
      putString(*parameter, name == "fmt" ? formatOf(value) : l_.scalar(value, out_));
    }
  }

  void putString(const Parameter& parameter, const Operand& text) {
    const int lengthAt = parameter.slot == Slot::LengthFirst ? 0 : word_;
    flags_ |= parameter.flag;
    put(parameter.offset + lengthAt, l_.asLength(text.second));
    put(parameter.offset + word_ - lengthAt, text.value);
  }

  /// The library writes a number of its own size, which is then handed on.
  void putResult(int offset, Type* type, const Term& target, bool mayStay) {
    Expr* place = l_.scalar(target, out_).value;
    Variable* result = b_.let(out_, "result", mayStay ? convert(type, place) : number(0));
    put(offset, addressOf(result));
    results_.push_back(b_.assign(place, convert(place->type(), result)));
  }

  /// All the bytes of a contiguous array, and how many elements those are.
  std::pair<Operand, Value> bytesOfArray(const Term& array) {
    const Places all = isDesignator(array) ? l_.places(array, out_) : Places{.isContiguous = false};
    if (!all.isContiguous) throw Unsupported{"input or output"};
    Value count = b_.integer(1);
    for (Expr* extent : all.shape) count = count * extent;
    Expr* first = all.at(Indices(all.shape.size(), b_.integer(0)), out_);
    const Value size = all.length ? Value(all.length) : sizeOf(first->type());
    return {{convert(pointerTo(l_.byte_), all.length ? Value(first) : addressOf(first)), size},
            count};
  }

  Operand formatOf(const Term& format) {
    const std::map<std::string, std::string>& formats = l_.here_.procedure->formats;
    if (format.form == Form::Label && formats.contains(format.text))
      return l_.text(formats.at(format.text));
    if (format.rank > 0) {
      const auto [first, count] = bytesOfArray(format);
      return {first.value, count * first.second};
    }
    if (format.type.category == Category::Character) return l_.scalar(format, out_);
    // A variable that ASSIGN gave a label.
    Expr* assigned = l_.scalar(format, out_).value;
    Operand chosen = l_.text("");
    for (const auto& [name, contents] : formats) {
      const Operand candidate = l_.text(contents);
      const Value isThis = equal(assigned, std::stol(name));
      chosen = {choose(isThis, candidate.value, chosen.value),
                choose(isThis, candidate.second, chosen.second)};
    }
    return chosen;
  }

  void useInternalFile(const Term& unit) {
    const auto [first, count] = bytesOfArray(unit);
    put(kUnitAt, number(-1));
    putString(parameterOf(keyword_, "internal", word_).value(), first);
    const int descriptorAt = parameterOf(keyword_, "descriptor", word_).value().offset;
    put(descriptorAt, l_.asLength(b_.integer(0)));
    if (unit.rank == 0) return;
    // Address, offset, element size, version 0, rank 1 of type 6, span, stride and bounds.
    Indices words = {toIndex(first.value), b_.integer(-1),
                     first.second,         b_.integer(0x0601L << (8 * word_ - 32)),
                     first.second,         b_.integer(1),
                     b_.integer(1),        count};
    if (word_ == 4) words.insert(words.begin() + 3, b_.integer(0));
    Variable* descriptor =
        l_.temporaryArray("descriptor", l_.lengthType(), {b_.integer(std::ssize(words))}, out_);
    for (std::size_t at = 0; at < words.size(); ++at)
      out_.push_back(b_.assign(Value(descriptor)[at], l_.asLength(words[at])));
    put(descriptorAt, addressOf(descriptor));
  }

  void transfer(const Term& item, Statements& out) {
    if (item.form == Form::ImpliedDo) {
      Loop* loop = l_.loopOf(statement_, item);
      Statements body = {b_.when(unequal(outcome(), 0), {Break::make(l_.arena_)})};
      for (const Term& inner : std::span(item.operands).subspan(4)) transfer(inner, body);
      loop->body()->setStatements(body);
      loop->addToAnnotations(Note::make(l_.arena_, kImpliedNote, ""));
      return out.push_back(loop);
    }
    const TypeSpec& type = item.type;
    constexpr const char* kNames[] = {"", "integer", "real", "complex", "logical", "character", ""};
    const std::string name = kNames[static_cast<int>(type.category)];
    if (name.empty() || item.form == Form::Unknown) throw Unsupported{"input or output"};
    const bool isString = type.category == Category::Character;
    const auto send = [&](Expr* address, Expr* length, Statements& steps) {
      invoke(fmt::format("transfer_{}{}", name, keyword_ == "write" ? "_write" : ""),
             {address, isString ? l_.asLength(length) : number(type.kind).get()}, steps);
    };
    if (isDesignator(item)) {
      const Places all = l_.places(item, out);
      l_.forEach(
          all.shape,
          [&](const Indices& at, Statements& steps) {
            Expr* place = all.at(at, steps);
            send(isString ? convert(pointerTo(l_.byte_), place) : addressOf(place), all.length,
                 steps);
          },
          out);
      return;
    }
    const Elements values = l_.elements(item, out);
    l_.forEach(
        values.shape,
        [&](const Indices& at, Statements& steps) {
          const Operand value = values.at(at, steps);
          if (isString) return send(value.value, value.second, steps);
          send(addressOf(b_.let(
                   steps, "item",
                   value.second ? l_.packed(value) : convert(l_.typeOf(type), value.value).get())),
               nullptr, steps);
        },
        out);
  }

  Lowering& l_;
  const Builder& b_;
  const Statement& statement_;
  const std::string& keyword_;
  Statements& out_;
  int word_;
  Variable* block_;
  int flags_ = 0;
  Statements results_;
};

void Lowering::addInputOutput(const Statement& statement, Statements& out) {
  Transfer(*this, statement, out).run();
}

}  // namespace weft::fortran
