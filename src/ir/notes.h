// The names of the Notes that one part of Weft leaves for another.
#pragma once

#include <string_view>

namespace weft {

/// A variable that gets its value outside the IR and has no symbol, such as a bound in a
/// descriptor.
constexpr std::string_view kDescribedNote = "described";
/// A function whose body cannot be copied. The value completes "it calls f, which ...".
constexpr std::string_view kNoInliningNote = "not inlinable";
/// A function or loop in which Fortran forbids directives and side effects.
constexpr std::string_view kPureNote = "pure";
/// A loop of one iteration around an array statement, or around several such loops.
constexpr std::string_view kOnceNote = "once";
/// A loop that the user did not write out.
constexpr std::string_view kImpliedNote = "implied";
/// An index that counts up for a counter that counts down, and so is its negative.
constexpr std::string_view kNegatedNote = "negated";
/// A DO loop that ends on the same statement as the one around it.
constexpr std::string_view kSharedEndNote = "shared end";
/// The local array of bytes that stands for an allocation. The value names the allocator.
constexpr std::string_view kHeapNote = "heap";

/// A Fortran statement before whose text the value is written, as a line of its own.
constexpr std::string_view kLineBeforeNote = "line before";

/// A statement with no text of its own, because it is part of the text of a later one.
constexpr std::string_view kJoinedNote = "joined";
/// A statement whose text also stands for those before it. The value counts them.
constexpr std::string_view kPhraseNote = "phrase";
/// A block whose statements cannot be told apart in the text, as in a macro.
constexpr std::string_view kSealedNote = "sealed";
/// A statement at the top of a Fortran procedure that does not stand where its text does.
constexpr std::string_view kMovedNote = "moved";
/// A function that means more than the IR shows, as by a type defined in an expression.
constexpr std::string_view kIrregularNote = "irregular";
/// A function that is declared before it is defined.
constexpr std::string_view kAnnouncedNote = "announced";
/// A function whose definition is to go from the text.
constexpr std::string_view kRemovedNote = "removed";
/// A `#pragma` or `!$` line that stands before the statement, without those characters.
constexpr std::string_view kPragmaNote = "pragma";
/// The same, once it has been acted on and is to go from the text.
constexpr std::string_view kSpentPragmaNote = "spent pragma";
/// An OpenMP directive that is to be written before the loop, such as "parallel for".
constexpr std::string_view kOpenMpNote = "openmp";

}  // namespace weft
