#include "backend/stored/quadruples.h"

#include "backend/compile.h"
#include "backend/lower/lowerer.h"
#include "ir/builder.h"
#include "ir/queries.h"
#include "ir/walk.h"

namespace weft {
namespace {

using quads::Operand;

constexpr std::string_view kNumberNote = "label number";
constexpr std::string_view kLongHelper = "weft.long.";

static_assert(static_cast<int>(stored::Op::Nothing) == static_cast<int>(quads::Op::Nothing));

/// Between an enumeration of the schema and its twin.
template <class To, class From>
To same(From value) {
  return static_cast<To>(static_cast<int>(value));
}

stored::QuadOperand* nodeFor(Arena& arena, const Operand& operand) {
  if (operand.kind == Operand::Kind::None) return nullptr;
  auto* node = stored::QuadOperand::make(arena, same<stored::OperandKind>(operand.kind));
  node->setId(operand.id);
  node->setValue(operand.value);
  return node;
}

stored::Quadruple* nodeFor(const Function* function, const quads::Quad& quad) {
  Arena& arena = function->arena();
  auto* node = stored::Quadruple::make(arena, same<stored::Op>(quad.op));
  const auto transfer = [&](const quads::Transfer& each) {
    return stored::QuadTransfer::make(arena, nodeFor(arena, each.value),
                                      same<stored::Mode>(each.mode), each.location);
  };
  node->setSource({function->source().file, quad.line});
  node->setMode(same<stored::Mode>(quad.mode));
  node->setResult(quad.result);
  node->setA(nodeFor(arena, quad.a));
  node->setB(nodeFor(arena, quad.b));
  node->setDetail(quad.detail);
  node->setTest(same<stored::Test>(quad.test));
  node->setIsNegated(quad.isNegated);
  node->setIsExact(quad.isExact);
  node->setLikelihood(quad.likelihood);
  node->setOffset(quad.offset);
  node->setObject(quad.memory.object);
  node->setAliasType(quad.memory.type);
  node->setIsVolatile(quad.memory.isVolatile);
  node->setArray(quad.element.array);
  node->setPart(quad.element.part);
  for (const int label : quad.targets) node->addToTargets(stored::QuadTarget::make(arena, label));
  for (const quads::Transfer& each : quad.arguments) node->addToArguments(transfer(each));
  for (const quads::Transfer& each : quad.results) node->addToResults(transfer(each));
  return node;
}

stored::Quadruples* nodeFor(const Function* function, const quads::Procedure& procedure,
                            const Module& module, const std::string& triple) {
  Arena& arena = function->arena();
  auto* body = stored::Quadruples::make(arena, triple);
  for (const auto& [mode, name] : procedure.registers) {
    auto* node = stored::QuadRegister::make(arena, same<stored::Mode>(mode));
    node->setName(name);
    body->addToRegisters(node);
  }
  for (const quads::Symbol& symbol : procedure.symbols) {
    auto* node = stored::QuadSymbol::make(arena, symbol.name);
    const Node* origin = module.originOf(symbol.name);
    node->setSymbol(as<Symbol>(origin));
    if (is<Expr>(origin)) node->setConstant(clone(as<Expr>(origin)));
    body->addToSymbols(node);
  }
  for (const quads::Quad& quad : procedure.steps) body->addToSteps(nodeFor(function, quad));
  body->setLabels(procedure.labels);
  body->setLocalBytes(procedure.localBytes);
  body->setOutgoingBytes(procedure.outgoingBytes);
  body->setReservedBytes(procedure.reservedBytes);
  body->setReturnsTwice(procedure.returnsTwice);
  return body;
}

class ProcedureReader {
 public:
  explicit ProcedureReader(const quads::Procedure& procedure) : procedure_(procedure) {}

  quads::Quad read(const stored::Quadruple* node) {
    node_ = node;
    quads::Quad quad{.op = same<quads::Op>(node->op()),
                     .mode = same<quads::Mode>(node->mode()),
                     .result = node->result() == quads::kNone
                                   ? quads::kNone
                                   : below(node->result(), procedure_.registers.size()),
                     .a = read(node->a()),
                     .b = read(node->b()),
                     .detail = static_cast<int>(node->detail()),
                     .test = same<quads::Test>(node->test()),
                     .isNegated = node->isNegated(),
                     .isExact = node->isExact(),
                     .likelihood = static_cast<int>(node->likelihood()),
                     .offset = node->offset(),
                     .memory = {static_cast<int>(node->object()),
                                static_cast<int>(node->aliasType()), node->isVolatile()},
                     .element = {static_cast<int>(node->array()), static_cast<int>(node->part())},
                     .arguments = read(node->arguments()),
                     .results = read(node->results()),
                     .line = node->source().line};
    for (const stored::QuadTarget* target : node->targets())
      quad.targets.push_back(below(target->label(), procedure_.labels));
    if ((quad.op <= quads::Op::Load && quad.result == quads::kNone) ||
        (quad.op >= quads::Op::Label && quad.op <= quads::Op::Table && quad.targets.empty()))
      throw InputError(positionOf(node), "a quadruple lacks its result or its label");
    return quad;
  }

 private:
  int below(std::int64_t number, std::size_t limit) const {
    if (static_cast<std::size_t>(number) < limit) return static_cast<int>(number);
    throw InputError(positionOf(node_),
                     "a quadruple names a register, symbol or label that is not there");
  }

  Operand read(const stored::QuadOperand* node) const {
    if (node == nullptr) return {};
    const auto kind = same<Operand::Kind>(node->form());
    const std::size_t limit = kind == Operand::Kind::Register ? procedure_.registers.size()
                              : kind == Operand::Kind::Symbol ? procedure_.symbols.size()
                              : kind == Operand::Kind::Label  ? procedure_.labels
                                                              : Operand::Outgoing + 1;
    return {kind, below(node->id(), limit), node->value()};
  }

  std::vector<quads::Transfer> read(const std::vector<stored::QuadTransfer*>& nodes) const {
    std::vector<quads::Transfer> transfers;
    for (const stored::QuadTransfer* each : nodes)
      transfers.push_back({read(each->value()), same<quads::Mode>(each->mode()),
                           static_cast<int>(each->location())});
    return transfers;
  }

  const quads::Procedure& procedure_;
  const Node* node_ = nullptr;
};

}  // namespace

stored::Quadruples* quadruplesOf(const Function* function) {
  const Statements all = function->body() ? function->body()->statements() : Statements();
  return all.size() == 1 ? as<stored::Quadruples>(all[0]) : nullptr;
}

int lowerInPlace(Unit* unit, const std::string& triple) {
  Module module(unit, targetFor(triple), {});
  std::unordered_map<const Function*, stored::Quadruples*> bodies;
  for (int number = 0; const Function* function = module.nextFunction(); ++number) {
    if (quadruplesOf(function)) return 0;
    bodies[function] = nodeFor(function, lower(function, module, number), module, triple);
  }
  for (Function* function : definedFunctions(unit)) {
    stored::Quadruples* body = bodies[function];
    for (Stmt* stmt : collect<Stmt>(function)) {
      const auto name = module.labelNames.find(as<Label>(stmt));
      if (name != module.labelNames.end()) {
        annotate(stmt, Note::make(unit->arena(), kNumberNote,
                                  name->second.substr(name->second.find('_') + 1)));
        body->addToKept(stmt);
      } else if (is<Declare>(stmt) && as<Declare>(stmt)->variable()->isStatic()) {
        // The table of a function that was inlined everywhere outlives it.
        Variable* variable = as<Declare>(stmt)->variable();
        body ? body->addToKept(stmt) : cast<FileSet>(unit->parent())->addToSymbols(variable);
      }
    }
    function->setBody(body ? Builder(unit).block({body}) : nullptr);
  }
  return static_cast<int>(std::ranges::count_if(definedFunctions(unit), quadruplesOf));
}

quads::Procedure procedureFrom(const stored::Quadruples* body, Module& module, int number) {
  if (&targetFor(body->target()) != &module.target)
    throw InputError(positionOf(body), "this function was lowered for " + body->target());
  quads::Procedure procedure{.name = module.use(enclosing<Function>(body)).name,
                             .labels = static_cast<int>(body->labels()),
                             .localBytes = body->localBytes(),
                             .outgoingBytes = body->outgoingBytes(),
                             .reservedBytes = body->reservedBytes(),
                             .returnsTwice = body->returnsTwice()};
  for (const Stmt* kept : body->kept()) {
    if (const Note* note = is<Label>(kept) ? findNote(kept, kNumberNote) : nullptr)
      module.labelNames[as<Label>(kept)] = Module::labelPrefixOf(number) + note->value();
  }
  for (const stored::QuadRegister* each : body->registers())
    procedure.newRegister(same<quads::Mode>(each->mode()), each->name());
  for (const stored::QuadSymbol* each : body->symbols()) {
    procedure.symbols.push_back(
        each->symbol()     ? module.use(each->symbol())
        : each->constant() ? module.useObject(each->constant(), false)
        : each->name().starts_with(kLongHelper)
            ? module.useLongHelper(each->name().substr(kLongHelper.size()), body)
            : quads::Symbol{each->name()});
  }
  ProcedureReader reader(procedure);
  for (const stored::Quadruple* step : body->steps()) procedure.steps.push_back(reader.read(step));
  if (procedure.steps.empty() || procedure.steps[0].op != quads::Op::Entry)
    throw InputError(positionOf(body), "the first quadruple must be the entry");
  return procedure;
}

}  // namespace weft
