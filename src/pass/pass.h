// What a pass is, and what it is given.
#pragma once

#include <functional>
#include <memory>
#include <typeindex>

#include "pass/report.h"

namespace weft {

/// Keeps analyses for as long as they are valid. An analysis is a class that is constructed from
/// the node it describes.
class AnalysisManager {
 public:
  template <class Analysis, class Subject>
  Analysis& get(Subject* subject) {
    std::shared_ptr<void>& result = results_[subject][typeid(Analysis)];
    if (result == nullptr) result = std::make_shared<Analysis>(subject);
    return *static_cast<Analysis*>(result.get());
  }

  void invalidate(const Node* subject) { results_.erase(subject); }

 private:
  std::unordered_map<const Node*, std::map<std::type_index, std::shared_ptr<void>>> results_;
};

struct PassSettings {
  /// Generate only what plain C and OpenMP can say.
  bool isPortable = false;
  /// Take every fast version, on one thread, with its independent iterations in reverse.
  bool reversesSchedule = false;
  bool verifiesEachPass = false;
  /// Whether the back end has vector instructions for floating-point numbers, and for integers.
  bool hasFloatVectors = true;
  bool hasIntegerVectors = true;
};

struct PassOption {
  std::string name;
  std::string summary;
  /// The default, until a user gives another.
  std::string value;
  /// If these differ, the value is an integer between them.
  std::int64_t least = 0;
  std::int64_t most = 0;
};

struct PassContext;

struct Pass {
  std::string name;
  std::string summary;
  /// For a function pass. Returns the number of changes.
  std::function<int(Function*, PassContext&)> run = nullptr;
  std::vector<PassOption> options = {};
  /// Then it waits until the passes before it are done with every function.
  bool readsOtherFunctions = false;
  /// For a pass over the whole file set, in place of `run`.
  std::function<int(FileSet*, const Pass&)> runOnFiles = nullptr;

  /// The value of an option.
  const std::string& text(std::string_view option) const;
  std::int64_t number(std::string_view option) const { return std::stoll(text(option)); }
};

struct PassContext {
  Unit* unit;
  const Machine* machine;
  const PassSettings& settings;
  AnalysisManager& analyses;
  Report& report;
  const Pass& pass;
};

}  // namespace weft
