#include <gtest/gtest.h>

#include "backend/cpu/engine/device_printf.h"
#include "support/demangle.h"

namespace heddle::cpu {
namespace {

template <class Values>
Printed print(const char* format, const Values& values) {
  return format_device_printf(format, reinterpret_cast<const std::byte*>(&values), 0);
}

TEST(DevicePrintf, TakesEachValueAtItsAlignment) {
  struct {
    int letter = 'a';
    double real = 1.5;
    int small = 0x1ff80;
    const char* text = "text";
    const char* none = nullptr;
    size_t size = size_t{1} << 40;
  } values;
  Printed printed = print("%c %6.2lf %hhd %-5s| %s %zu%%", values);
  EXPECT_EQ(printed.text, "a   1.50 -128 text | (null) 1099511627776%");
  EXPECT_EQ(printed.arguments, 6);
}

TEST(DevicePrintf, TakesWidthsAndPrecisionsFromValues) {
  int values[] = {-4, 7, 3, 8, -1, 9};
  EXPECT_EQ(print("[%*d] [%.*d] [%.*d]", values).text, "[7   ] [008] [9]");
}

TEST(DevicePrintf, PrintsWhatIsNoConversionAsItStands) {
  Printed printed = print("%n %y %5", 0);
  EXPECT_EQ(printed.text, "%n %y %5");
  EXPECT_EQ(printed.arguments, 0);
}

TEST(KernelNames, LoseTheirResultAndParameters) {
  EXPECT_EQ(short_function_name("_Z4fillIfEvPT_"), "fill<float>");
  EXPECT_EQ(short_function_name("_ZN12_GLOBAL__N_13runEPFviE"), "(anonymous namespace)::run");
  EXPECT_EQ(short_function_name("f"), "f");
}

}  // namespace
}  // namespace heddle::cpu
