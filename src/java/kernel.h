// A loop of a Java method, as C functions that can run in its place.
//
// Everything that the loop reads from outside is fetched before it starts, and none of it may be
// null. An array becomes a pointer and its lengths. Each check that Java makes is either part of a
// guard that runs first, or sets a flag; the arrays are then restored. In both cases the bytecode
// runs after all, and throws what it would have thrown.
#pragma once

#include <map>

#include "frontend/java/import.h"
#include "ir/builder.h"

namespace weft::java {

/// Marks each loop of a kernel with its position in `Kernel::loops`.
constexpr std::string_view kLoopNote = "java loop";
/// The variable that notes a failed check. No name from Java starts like it.
constexpr std::string_view kFlagName = "weft_failed";
/// The most dimensions of an array; runtime/java.h has the same figure.
constexpr std::size_t kMostDimensions = 4;

/// A local variable of the method, or a field.
struct Input {
  static constexpr int kLocal = -1;
  static constexpr int kStaticField = -2;

  /// One of the above, or the input whose field this is.
  int holder;
  int slot;
  MemberName name;
  /// The class that an object must have, for its methods to be the ones that were inlined.
  std::string exactClass = {};
  /// Whether the loop stores to the elements of this array.
  bool isWritten = false;
  /// For a field that the loop changes, its position among the results.
  int result = -1;

  /// The parameters that stand for it: a number, or a pointer and the least length in each
  /// dimension.
  Variable* value = nullptr;
  std::vector<Variable*> extents = {};
  /// With two dimensions, the length of each row.
  Variable* lengths = nullptr;
};

/// What is known of the rows of each array with several dimensions.
enum class Rows : std::uint8_t {
  /// They have at least their extent.
  LongEnough,
  /// They have exactly that.
  Equal,
  /// Each has a length of its own.
  Jagged
};

struct Version {
  Rows rows;
  /// Takes the inputs and room for the results. Returns whether a check failed.
  Function* run;
  /// Takes the same, and returns whether `run` may be called.
  Function* guard = nullptr;
  bool mayFail = false;
  /// If set, the flag, which the iterations of the outermost loop do not read so that they can be
  /// independent. Where they run in order after all, the loop must be made to stop at it.
  Variable* unreadFlag = nullptr;
};

struct Kernel {
  const JavaMethod* method;
  const JavaLoopSite* site;
  /// The loops that it holds, with those of inlined methods. Its own comes first.
  std::vector<const Loop*> loops = {};
  std::vector<Input> inputs = {};
  /// The locals that the loop sets for the code after it. They are the first results.
  std::vector<const JavaLocal*> outputs = {};
  int resultCount = 0;
  /// Classes whose static initializers must have run, since the kernel cannot run them on time.
  std::vector<std::string> initialized = {};
  /// The first whose guard holds is taken.
  std::vector<Version> versions = {};
  /// Returns the estimated cycles.
  Function* work = nullptr;
};

using Classes = std::map<std::string, const JavaClass*>;

/// A kernel with one version, whose checks are still JavaWithin nodes. Throws Obstacle.
Kernel lowerLoop(const Loop* loop, const Classes& classes, bool isJagged);

/// Moves checks into the guard of the kernel's version, and makes the others set its flag.
/// A check in a branch may be moved although the branch never runs with the subscripts that fail
/// it. Only if `isHopeful` are such checks moved; the result says whether any was.
bool settleChecks(Kernel& kernel, bool isHopeful);

}  // namespace weft::java
