// Defines a function that forwards its arguments, given only a declaration and how many parameters it has:
//
//     int twin(HEDDLE_PARAMETERS(original, 2)) { return original(HEDDLE_ARGUMENTS(2)); }
#pragma once

#include <tuple>

namespace heddle {
template <size_t Index, class Returned, class... Parameters>
std::tuple_element_t<Index, std::tuple<Parameters...>> parameter_of(Returned (*)(Parameters...));
}  // namespace heddle

#define HEDDLE_PARAMETERS(function, count) HEDDLE_EACH_##count(HEDDLE_PARAMETER, function)
#define HEDDLE_ARGUMENTS(count) HEDDLE_EACH_##count(HEDDLE_ARGUMENT, )

#define HEDDLE_PARAMETER(function, index) decltype(::heddle::parameter_of<index>(function)) argument##index
#define HEDDLE_ARGUMENT(function, index) argument##index
#define HEDDLE_EACH_0(apply, function)
#define HEDDLE_EACH_1(apply, function) apply(function, 0)
#define HEDDLE_EACH_2(apply, function) HEDDLE_EACH_1(apply, function), apply(function, 1)
#define HEDDLE_EACH_3(apply, function) HEDDLE_EACH_2(apply, function), apply(function, 2)
#define HEDDLE_EACH_4(apply, function) HEDDLE_EACH_3(apply, function), apply(function, 3)
#define HEDDLE_EACH_5(apply, function) HEDDLE_EACH_4(apply, function), apply(function, 4)
#define HEDDLE_EACH_6(apply, function) HEDDLE_EACH_5(apply, function), apply(function, 5)
#define HEDDLE_EACH_7(apply, function) HEDDLE_EACH_6(apply, function), apply(function, 6)
#define HEDDLE_EACH_8(apply, function) HEDDLE_EACH_7(apply, function), apply(function, 7)
#define HEDDLE_EACH_9(apply, function) HEDDLE_EACH_8(apply, function), apply(function, 8)
#define HEDDLE_EACH_10(apply, function) HEDDLE_EACH_9(apply, function), apply(function, 9)
#define HEDDLE_EACH_11(apply, function) HEDDLE_EACH_10(apply, function), apply(function, 10)
#define HEDDLE_EACH_12(apply, function) HEDDLE_EACH_11(apply, function), apply(function, 11)
#define HEDDLE_EACH_13(apply, function) HEDDLE_EACH_12(apply, function), apply(function, 12)
#define HEDDLE_EACH_14(apply, function) HEDDLE_EACH_13(apply, function), apply(function, 13)
#define HEDDLE_EACH_15(apply, function) HEDDLE_EACH_14(apply, function), apply(function, 14)
#define HEDDLE_EACH_16(apply, function) HEDDLE_EACH_15(apply, function), apply(function, 15)
#define HEDDLE_EACH_17(apply, function) HEDDLE_EACH_16(apply, function), apply(function, 16)
#define HEDDLE_EACH_18(apply, function) HEDDLE_EACH_17(apply, function), apply(function, 17)
#define HEDDLE_EACH_19(apply, function) HEDDLE_EACH_18(apply, function), apply(function, 18)
#define HEDDLE_EACH_20(apply, function) HEDDLE_EACH_19(apply, function), apply(function, 19)
#define HEDDLE_EACH_21(apply, function) HEDDLE_EACH_20(apply, function), apply(function, 20)
#define HEDDLE_EACH_22(apply, function) HEDDLE_EACH_21(apply, function), apply(function, 21)
#define HEDDLE_EACH_23(apply, function) HEDDLE_EACH_22(apply, function), apply(function, 22)
#define HEDDLE_EACH_24(apply, function) HEDDLE_EACH_23(apply, function), apply(function, 23)
#define HEDDLE_EACH_25(apply, function) HEDDLE_EACH_24(apply, function), apply(function, 24)
#define HEDDLE_EACH_26(apply, function) HEDDLE_EACH_25(apply, function), apply(function, 25)

/// How many arguments it has.
#define HEDDLE_COUNT(...)                                                                                              \
  HEDDLE_27TH(__VA_ARGS__, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, \
              1, )
#define HEDDLE_27TH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, count, ...) count
