#include "java/glue.h"

#include <fmt/core.h>

#include "emit/runtime.h"
#include "emit/whole_program.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/lower/outline.h"
#include "transform/lower/unfused_products.h"

namespace weft::java {
namespace {

using Texts = std::vector<std::string>;

constexpr const char* kJavaRuntime =
#include "runtime/java_kernels.inc"
    ;
constexpr const char* kNativeRuntime =
#include "runtime/java.inc"
    ;

/// The user's classes may not be visible to the glue.
std::string passedDescriptor(const Input& input) {
  return input.name.descriptor.ends_with(';') ? kObject : input.name.descriptor;
}

std::string javaType(const std::string& descriptor) {
  static const std::map<char, std::string> kNames = {
      {'Z', "boolean"}, {'B', "byte"},  {'C', "char"},   {'S', "short"}, {'I', "int"},
      {'J', "long"},    {'F', "float"}, {'D', "double"}, {'L', "Object"}};
  return descriptor[0] == '[' ? javaType(descriptor.substr(1)) + "[]" : kNames.at(descriptor[0]);
}

/// The member of a `jvalue` that holds the input.
char memberFor(const Input& input) {
  const char letter = input.name.descriptor[0];
  return letter == '['                               ? 'l'
         : std::string_view("JFDL").find(letter) < 4 ? static_cast<char>(std::tolower(letter))
                                                     : 'i';
}

/// How Java and C name each parameter of the kernel's functions. Java can only name some.
struct Spellings {
  Texts inJava;
  Texts inC;
};

Spellings spellingsOf(const Kernel& kernel) {
  Spellings all;
  const auto add = [&](const Input& input, const std::string& inJava, const std::string& inC) {
    all.inJava.push_back(input.holder == Input::kLocal ? inJava : "");
    all.inC.push_back(fmt::format("in[{}].{}", &input - kernel.inputs.data(), inC));
  };
  for (const Input& input : kernel.inputs) {
    std::string name = fmt::format("local{}", input.slot);
    if (input.value)
      add(input, name, input.extents.empty() ? fmt::format("value.{}", memberFor(input)) : "data");
    for (std::size_t at = 0; at < input.extents.size(); ++at, name += "[0]")
      add(input, name + ".length", fmt::format("extents[{}]", at));
    if (input.lengths) add(input, "", "lengths");
  }
  return all;
}

/// An estimate of the work as a Java expression of type long, if Java can name all that it needs.
std::optional<std::string> workInJava(const Expr* expr, const Function* work, const Texts& names) {
  if (const auto value = constantOf(expr)) return fmt::format("({}L)", *value);
  if (!is<IntegerType>(expr->type())) return std::nullopt;
  if (const Variable* variable = variableOf(expr)) {
    const std::vector<Variable*> parameters = work->parameters();
    const std::string& name =
        names.at(std::ranges::find(parameters, variable) - parameters.begin());
    return name.empty() ? std::nullopt : std::optional("(long) " + name);
  }
  Texts parts;
  for (const Expr* operand : expr->operands()) {
    const auto part = workInJava(operand, work, names);
    if (!part) return std::nullopt;
    parts.push_back(*part);
  }
  if (is<Convert>(expr)) return parts[0];
  if (is<Select>(expr)) return fmt::format("({} != 0 ? {} : {})", parts[0], parts[1], parts[2]);
  using enum BinaryOp;
  static const std::map<BinaryOp, std::string> kForms = {{Add, "({} + {})"},
                                                         {Subtract, "({} - {})"},
                                                         {Multiply, "({} * {})"},
                                                         {Divide, "({} / {})"},
                                                         {Remainder, "({} % {})"},
                                                         {ShiftLeft, "({} << {})"},
                                                         {ShiftRight, "({} >> {})"},
                                                         {BitAnd, "({} & {})"},
                                                         {Less, "({} < {} ? 1L : 0L)"},
                                                         {LessEqual, "({} <= {} ? 1L : 0L)"},
                                                         {Greater, "({} > {} ? 1L : 0L)"},
                                                         {GreaterEqual, "({} >= {} ? 1L : 0L)"},
                                                         {Min, "Math.min({}, {})"},
                                                         {Max, "Math.max({}, {})"},
                                                         {FloorDivide, "Math.floorDiv({}, {})"},
                                                         {SaturatingMultiply, "product({}, {})"}};
  const auto form = kForms.find(is<Binary>(expr) ? as<Binary>(expr)->op() : None);
  if (form == kForms.end()) return std::nullopt;
  return fmt::format(fmt::runtime(form->second), parts[0], parts[1]);
}

std::string javaForLoop(const Kernel& kernel, std::size_t number) {
  Texts parameters;
  Texts arguments = {"results"};
  for (const Input& input : kernel.inputs) {
    if (input.holder != Input::kLocal) continue;
    arguments.push_back(fmt::format("local{}", input.slot));
    parameters.push_back(javaType(passedDescriptor(input)) + " " + arguments.back());
  }
  const std::string list = join(parameters, ", ");
  const Expr* work = collect<Return>(kernel.work)[0]->value();
  const Position where = positionOf(kernel.loops[0]);
  std::string place = fmt::format("{}:{}", where.file, where.line);
  std::ranges::replace_if(
      place, [](char c) { return c < ' ' || c > '~' || c == '\\' || c == '"'; }, '?');
  return fmt::format(
      R"(
  public static long[] loop{0}({1}) {{
    long work;
    try {{
      work = {2};
    }} catch (RuntimeException nullOrEmpty) {{
      work = LEAST_WORK;
    }}
    if (!isWorthTrying({0}, work)) return null;
    long[] results = new long[{3}];
    return finish({0}, "{4}", run{0}({5}), results);
  }}

  private static native int run{0}(long[] results{6});
)",
      number, list,
      workInJava(work, kernel.work, spellingsOf(kernel).inJava).value_or("WORK_TO_LOAD"),
      kernel.resultCount, place, join(arguments, ", "), list.empty() ? "" : ", " + list);
}

/// As `Class.forName` takes it.
std::string classNameInC(const std::string& name) {
  return name.empty() ? "0" : quote(replaceAll(name, "/", "."));
}

std::string cForLoop(const Kernel& kernel, std::size_t number, bool takesAll) {
  Texts arguments = spellingsOf(kernel).inC;
  arguments.emplace_back("results");
  std::string text;
  const auto callerOf = [&](const Function* function) {
    text += fmt::format(
        "static long call_{0}(struct weft_value* in, long* results) {{ return {0}({1}); }}\n",
        function->name(), join(arguments, ", "));
    return "call_" + function->name();
  };
  std::string versions;
  for (const Version& version : kernel.versions) {
    versions += fmt::format("{{{}, {}, {:d}, {:d}}}, ", callerOf(version.guard),
                            callerOf(version.run), version.rows == Rows::Equal, version.mayFail);
  }
  std::string inputs;
  std::string parameters;
  std::string setup;
  for (const Input& input : kernel.inputs) {
    const auto at = &input - kernel.inputs.data();
    const bool isLocal = input.holder == Input::kLocal;
    inputs += fmt::format("  {{{}, {}, {}, {}, {}, {:d}, {}}},\n", input.holder,
                          classNameInC(input.name.owner), quote(input.name.name),
                          quote(input.name.descriptor), classNameInC(input.exactClass),
                          input.isWritten, input.result);
    if (!isLocal) continue;
    parameters += fmt::format(
        ", j{} local{}", memberFor(input) == 'l' ? "object" : javaType(input.name.descriptor), at);
    setup += fmt::format("  in[{0}].value.{1} = local{0};\n", at, memberFor(input));
  }
  std::string initialized;
  for (const std::string& name : kernel.initialized) initialized += classNameInC(name) + ", ";
  const std::string work = callerOf(kernel.work);
  return text + fmt::format(R"(static struct weft_input weft_inputs{0}[] = {{
{1}  {{0}}}};
static jint weft_run{0}(JNIEnv* env, jclass glue, jlongArray results{2}) {{
  static const struct weft_version versions[] = {{{3}{{0}}}};
  static const char* const initialized[] = {{{4}0}};
  static struct weft_loop loop = {{weft_inputs{0}, {5}, {6}, versions, initialized, {7}, {8:d}}};
  struct weft_value in[{5} + 1] = {{0}};
{9}  return weft_run_loop(env, glue, &loop, in, results);
}}
)",
                            number, inputs, parameters, versions, initialized, kernel.inputs.size(),
                            kernel.resultCount, work, takesAll, setup);
}

std::string descriptorsOfLocals(const Kernel& kernel) {
  std::string all;
  for (const Input& input : kernel.inputs)
    all += input.holder == Input::kLocal ? passedDescriptor(input) : "";
  return all;
}

}  // namespace

MemberName entryOf(const Kernel& kernel, std::size_t number, const std::string& glueClass) {
  return {glueClass, fmt::format("loop{}", number),
          fmt::format("({})[J", descriptorsOfLocals(kernel))};
}

std::string javaGlue(const std::vector<Kernel>& kernels, const std::string& library,
                     bool takesAll) {
  std::string loops;
  for (std::size_t at = 0; at < kernels.size(); ++at) loops += javaForLoop(kernels[at], at);
  std::string text = replaceAll(kJavaRuntime, "@takes all@", takesAll ? "true" : "false");
  text =
      replaceAll(replaceAll(text, "@count@", std::to_string(kernels.size())), "@library@", library);
  return replaceAll(text, "@loops@", loops);
}

std::string nativeSource(const std::vector<Kernel>& kernels, const std::string& glueClass,
                         bool takesAll, bool keepsProductsUnfused) {
  Arena& arena = kernels[0].work->arena();
  FileSet* files = FileSet::make(arena, Machine::make(arena));
  Unit* unit = Unit::make(arena, "kernels.c", "");
  files->addToUnits(unit);
  const auto define = [&](Function* function, const char* role) {
    function->setName(fmt::format("weft_{}_{}", role, unit->symbols().size()));
    function->setHome(unit);
    files->addToSymbols(function);
    unit->addToSymbols(function);
  };
  std::string loops;
  std::string methods;
  for (std::size_t at = 0; at < kernels.size(); ++at) {
    define(kernels[at].work, "work");
    for (const Version& version : kernels[at].versions) {
      define(version.guard, "guard");
      define(version.run, "kernel");
    }
    loops += cForLoop(kernels[at], at, takesAll);
    methods += fmt::format("    {{\"run{0}\", \"([J{1})I\", weft_run{0}}},\n", at,
                           descriptorsOfLocals(kernels[at]));
  }
  if (keepsProductsUnfused) keepProductsUnfused(unit);
  outlineFastVersions(unit, unit, {.attributes = "__attribute__((noinline))"});
  // The kernels come before any header, whose macros could take the names of Java's variables.
  const std::string code = printUnitAsC(unit);
  return runtimeFor(code) + code + kNativeRuntime + loops +
         fmt::format(R"(
WEFT_ON_ANY_PROCESSOR JNIEXPORT jint JNI_OnLoad(JavaVM* machine, void* unused) {{
  static const JNINativeMethod methods[] = {{
{}    {{"objection", "()Ljava/lang/String;", weft_objection}}}};
  return weft_register(machine, {}, methods, {});
}}
)",
                     methods, quote(glueClass), kernels.size() + 1);
}

}  // namespace weft::java
