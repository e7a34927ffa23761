// Runs passes a function at a time, and keeps analyses for as long as they are valid.
#pragma once

#include <functional>
#include <memory>
#include <typeindex>

#include "pass/report.h"

namespace weft {

/// An analysis is a class that is constructed from the node it describes.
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
};

struct PassContext {
  Unit* unit;
  const Machine* machine;
  const PassSettings& settings;
  AnalysisManager& analyses;
  Report& report;
};

struct Pass {
  std::string name;
  std::string summary;
  /// Returns the number of changes.
  std::function<int(Function*, PassContext&)> run;
};

Report runPasses(const std::vector<Pass>& passes, Unit* unit, const PassSettings& settings);

}  // namespace weft
