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

}  // namespace weft
