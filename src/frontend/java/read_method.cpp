// The blocks, variables and operand stack of a method.
#include <fmt/core.h>

#include <ranges>
#include <set>

#include "frontend/java/import.h"
#include "frontend/java/method_reader.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft::java {
namespace {

bool endsBlock(const Instruction& last) {
  return !last.targets.empty() || last.opcode == kThrow ||
         (last.opcode >= kReturnValue && last.opcode <= kReturn);
}

/// Such as "D", and "L" for any reference.
char letterOf(const Type* type) {
  if (is<FloatType>(type)) return bitsOf(type) == 64 ? 'D' : 'F';
  return is<JavaReference>(type) ? 'L' : bitsOf(type) == 64 ? 'J' : 'I';
}

}  // namespace

MethodReader::MethodReader(const ClassFile& file, const Code& code, JavaMethod* method)
    : file_(file), code_(code), method_(method), arena_(method->arena()), b_(arena_) {}

void MethodReader::fail(const std::string& cause) const {
  throw corrupt(code_.place, fmt::format("{}, at offset {}", cause, offset_));
}

void MethodReader::read() {
  readDebugTables();
  method_->setSource(sourceAt(0));
  findBlocks();
  locals_ = variablesOf(code_.entry, 0).locals;
  for (Variable* parameter : locals_) {
    if (parameter != nullptr) method_->addToParameters(parameter);
  }
  for (const auto& [offset, frame] : code_.frames) atFrames_[offset] = variablesOf(frame, offset);
  for (const Instruction& next : code_.instructions) {
    offset_ = next.offset;
    if (block_ == nullptr || block_->source.end == static_cast<unsigned>(offset_)) startBlock();
    execute(next);
    if (block_->source.end == static_cast<unsigned>(next.end) && !endsBlock(next))
      endBlock(nullptr, {}, true);
  }
  Block* body = b_.block(structured(std::move(blocks_), arena_));
  rewrite<VariableRef>(body, [&](VariableRef* use) -> Expr* {
    use->setVariable(representativeOf(use->variable()));
    return nullptr;
  });
  describeLoops(body);
  tidy(body);
  declareVariables(body);
  method_->setBody(body);
}

void MethodReader::readDebugTables() {
  for (const auto& [name, bytes] : code_.attributes) {
    const bool hasLines = file_.text(name) == "LineNumberTable";
    if (!hasLines && file_.text(name) != "LocalVariableTable") continue;
    ByteReader in(bytes, code_.place);
    for (int count = in.u2(); count > 0; --count) {
      const int start = in.u2();
      if (hasLines) {
        lines_[start] = in.u2();
        continue;
      }
      const int end = start + in.u2();
      const std::string& local = file_.text(in.u2());
      in.take(2);
      names_.push_back({start, end, in.u2(), local});
    }
  }
}

SourceRange MethodReader::sourceAt(int offset) const {
  const auto after = lines_.upper_bound(offset);
  return {method_->source().file, after == lines_.begin() ? 0 : std::prev(after)->second, 1};
}

void MethodReader::findBlocks() {
  std::set<int> starts = {0, static_cast<int>(code_.bytes.size())};
  for (const auto& [offset, frame] : code_.frames) starts.insert(offset);
  for (const Handler& handler : code_.handlers) starts.insert({handler.start, handler.end});
  for (const Instruction& each : code_.instructions) {
    if (endsBlock(each)) starts.insert(each.end);
  }
  for (auto start = starts.begin(); std::next(start) != starts.end(); ++start) {
    SourceRange source = sourceAt(*start);
    source.begin = *start;
    source.end = *std::next(start);
    blocks_.push_back({source});
  }
  for (const Handler& handler : std::views::reverse(code_.handlers)) {
    const std::string caught = handler.caught == 0 ? "" : file_.className(handler.caught);
    for (int at = blockAt(handler.start); at < blockAt(handler.end); ++at)
      blocks_[at].catchers.push_back({caught, blockAt(handler.target)});
  }
}

int MethodReader::blockAt(int offset) const {
  const auto startOf = [](const BasicBlock& block) { return static_cast<int>(block.source.begin); };
  return std::ranges::lower_bound(blocks_, offset, {}, startOf) - blocks_.begin();
}

Variable* MethodReader::newLocal(int slot, Type* type, int offset) {
  const bool isThis = slot == 0 && (method_->flags() & kStatic) == 0;
  std::string name = isThis ? "this" : slot < 0 ? "value" : fmt::format("local{}", slot);
  for (const LocalName& known : names_) {
    if (known.slot == slot && known.start <= offset && offset <= known.end) name = known.name;
  }
  Variable* variable = Variable::make(arena_, name, type);
  webs_[variable] = {variables_.size(), variable, slot};
  variables_.push_back(variable);
  return variable;
}

Variable* MethodReader::newTemporary(Type* type) {
  Variable* variable = newLocal(-1, type, 0);
  variable->addToAnnotations(Note::make(arena_, kStackNote, ""));
  return variable;
}

MethodReader::Variables MethodReader::variablesOf(const Frame& frame, int offset) {
  const auto typeOf = [&](const std::string& type) {
    if (type == Frame::kUnbuiltThis) return typeFor(descriptorOfClass(file_.name()));
    const bool isVague = type == Frame::kNullType || type.starts_with(Frame::kUnbuilt);
    return typeFor(isVague ? kObject : type);
  };
  Variables made{std::vector<Variable*>(code_.mostLocals), {}};
  for (int slot = 0; slot < std::ssize(frame.locals); ++slot) {
    if (frame.locals[slot] != Frame::kUnset)
      made.locals[slot] = newLocal(slot, typeOf(frame.locals[slot]), offset);
  }
  for (const std::string& type : frame.stack) {
    Variable* variable = newTemporary(typeOf(type));
    webs_[variable].depth = static_cast<int>(made.stack.size());
    made.stack.push_back(variable);
  }
  return made;
}

Variable* MethodReader::representativeOf(Variable* variable) {
  Variable*& parent = webs_.at(variable).parent;
  return parent == variable ? variable : parent = representativeOf(parent);
}

/// The oldest variable stands for the others: a parameter, or else one with a frame's type.
void MethodReader::unite(const std::vector<Variable*>& here, const std::vector<Variable*>& there) {
  if (here.size() != there.size()) fail("the stack does not match a frame");
  for (std::size_t at = 0; at < there.size(); ++at) {
    if (there[at] == nullptr) continue;
    if (here[at] == nullptr || letterOf(here[at]->type()) != letterOf(there[at]->type()))
      fail("a value does not match a frame");
    Variable* older = representativeOf(here[at]);
    Variable* younger = representativeOf(there[at]);
    if (webs_[younger].age < webs_[older].age) std::swap(older, younger);
    webs_[younger].parent = older;
  }
}

void MethodReader::startBlock() {
  block_ = &blocks_[blockAt(offset_)];
  const auto known = atFrames_.find(offset_);
  if (known == atFrames_.end() && !isReached_) fail("code follows a jump without a frame");
  if (known != atFrames_.end()) {
    const auto& [locals, stack] = known->second;
    if (offset_ == 0) unite(locals_, locals);
    locals_ = locals;
    stack_.clear();
    for (Variable* variable : stack) stack_.push_back(Value(variable));
  }
  if (std::ranges::count(code_.handlers, offset_, &Handler::target) > 0) {
    if (stack_.size() != 1) fail("a handler has no exception on its stack");
    push(JavaCaught::make(arena_, pop('L')->type()));
  }
  reachHandlers();
}

void MethodReader::reachHandlers() {
  for (const auto& catcher : block_->catchers)
    unite(locals_, atFrames_.at(static_cast<int>(blocks_[catcher.target].source.begin)).locals);
}

/// Hands the stack on in variables, one web for each depth. `decider` chooses among the targets.
void MethodReader::endBlock(Expr** decider, const std::vector<int>& targets, bool goesOn) {
  const auto depthOf = [&](const Node* node) {
    return variableOf(node) ? webs_[variableOf(node)].depth : -1;
  };
  const auto settleMisplaced = [&] {
    for (int depth = 0; depth < std::ssize(stack_); ++depth) {
      if (depthOf(stack_[depth]) != depth) stack_[depth] = settled(stack_[depth]);
    }
  };
  const auto mayBeOverwritten = [&](const Expr* value) {
    return findNode(value, [&](Node* node) {
      const int depth = depthOf(node);
      return depth >= 0 && depth < std::ssize(stack_) && depthOf(stack_[depth]) != depth;
    });
  };
  if (std::ranges::any_of(stack_, mayBeOverwritten) || (decider && mayBeOverwritten(*decider))) {
    settleMisplaced();
    if (decider != nullptr) *decider = settled(*decider);
  }
  settleMisplaced();
  std::vector<Variable*> handed;
  for (const Expr* value : stack_) {
    webs_[variableOf(value)].depth = static_cast<int>(handed.size());
    handed.push_back(variableOf(value));
  }
  std::vector<int> reached = targets;
  if (goesOn) {
    if (block_ == &blocks_.back()) fail("the code runs off its end");
    block_->next = static_cast<int>(block_ - blocks_.data()) + 1;
    reached.push_back(static_cast<int>(block_->source.end));
  }
  for (const int target : reached) {
    if (!atFrames_.contains(target)) continue;
    unite(locals_, atFrames_[target].locals);
    unite(handed, atFrames_[target].stack);
  }
  isReached_ = goesOn;
}

void MethodReader::describeLoops(const Block* body) {
  const auto localsAt = [&](std::int64_t offset) {
    std::vector<JavaLocal*> locals;
    const Frame& frame = code_.frames.at(static_cast<int>(offset));
    for (int slot = 0; slot < std::ssize(frame.locals); ++slot) {
      if (Variable* variable = atFrames_[static_cast<int>(offset)].locals[slot])
        locals.push_back(
            JavaLocal::make(arena_, representativeOf(variable), slot, frame.locals[slot]));
    }
    return locals;
  };
  const auto isPlain = [&](std::int64_t offset) {
    const auto frame = code_.frames.find(static_cast<int>(offset));
    return frame != code_.frames.end() && frame->second.stack.empty();
  };
  for (JavaLoopSite* site : collect<JavaLoopSite>(body)) {
    if (!isPlain(site->start()) || !isPlain(site->exit())) {
      site->detach();
      continue;
    }
    site->setAtStart(localsAt(site->start()));
    site->setAtExit(localsAt(site->exit()));
  }
}

void MethodReader::declareVariables(Block* body) {
  std::unordered_set<const Node*> used;
  walk(body,
       [&](Node* node) { forEachReference(node, [&](Node* target) { used.insert(target); }); });
  Statements all;
  for (Variable* variable : variables_) {
    if (used.contains(variable) && variable->parent() == nullptr)
      all.push_back(b_.declare(variable));
  }
  std::ranges::copy(body->statements(), std::back_inserter(all));
  body->setStatements(all);
}

Expr* MethodReader::pop() {
  if (stack_.empty()) fail("the stack is empty");
  Expr* top = stack_.back();
  stack_.pop_back();
  return top;
}

Expr* MethodReader::pop(char type) {
  Expr* top = pop();
  const char wanted = type == '[' ? 'L' : std::string_view("ZBCS").find(type) < 4 ? 'I' : type;
  if (letterOf(top->type()) != wanted) fail("an operand has the wrong type");
  return top;
}

void MethodReader::push(Expr* value) {
  if (value->source().file == nullptr) value->setSource(sourceAt(offset_));
  const bool isNarrow = is<IntegerType>(value->type()) && bitsOf(value->type()) < 32;
  stack_.push_back(isNarrow ? convert(intType(arena_), value).get() : value);
}

Expr* MethodReader::settled(Expr* value) {
  const Value holder = newTemporary(value->type());
  block_->statements.push_back(b_.assign(holder, value));
  block_->statements.back()->setSource(sourceAt(offset_));
  return Value(variableOf(holder));
}

void MethodReader::settleStack(int changedSlot) {
  for (Expr*& value : stack_) {
    const Variable* variable = variableOf(value);
    const bool stays = variable ? changedSlot < 0 || webs_[variable].slot != changedSlot
                                : is<IntConstant, FloatConstant>(value);
    if (!stays) value = settled(value);
  }
}

void MethodReader::add(Stmt* stmt) {
  settleStack();
  stmt->setSource(sourceAt(offset_));
  block_->statements.push_back(stmt);
}

Variable* MethodReader::localIn(int slot, char type) const {
  if (slot >= std::ssize(locals_) || !locals_[slot] || letterOf(locals_[slot]->type()) != type)
    fail(fmt::format("local {} is unset or has the wrong type", slot));
  return locals_[slot];
}

void MethodReader::store(int slot, Expr* value) {
  const bool takesTwo = bitsOf(value->type()) == 64;
  if (slot + (takesTwo ? 1 : 0) >= std::ssize(locals_))
    fail(fmt::format("there is no local {}", slot));
  settleStack(slot);
  // A variable's name is in force from the next instruction on.
  const int next =
      std::ranges::lower_bound(code_.instructions, offset_, {}, &Instruction::offset)->end;
  locals_[slot] = newLocal(slot, value->type(), next);
  if (takesTwo) locals_[slot + 1] = nullptr;
  add(b_.assign(locals_[slot], value));
  if (static_cast<unsigned>(next) < block_->source.end) reachHandlers();
}

}  // namespace weft::java
