// nvcc's own keywords, and what the front end's edits of a program call. See src/frontend/dialect/lessons.h.
#pragma once

#include <stddef.h>

#include <type_traits>

#include "attributes.h"

#define __nv_pure__ __attribute__((pure))

template <class Object>
using __heddle_class_of = typename std::remove_reference<Object>::type;

// Gives an array of variable length its first values. The rest are as `Element()` would be.
template <class Element, size_t count>
void __heddle_fill_array(const Element* array, size_t bytes,
                         const typename std::enable_if<true, Element>::type (&values)[count]) {
  Element* elements = const_cast<Element*>(array);
  for (size_t i = 0; i < bytes / sizeof(Element); i++) elements[i] = i < count ? values[i] : Element();
}
template <class Element, size_t width, size_t count>
void __heddle_fill_array(const Element (*array)[width], size_t bytes,
                         const typename std::enable_if<true, Element[width]>::type (&values)[count]) {
  for (size_t row = 0; row < bytes / sizeof *array; row++) {
    for (size_t i = 0; i < width; i++) const_cast<Element&>(array[row][i]) = row < count ? values[row][i] : Element();
  }
}

// A `void*` that counts in bytes, as it does for g++.
template <class Operand>
struct __heddle_byte_pointer {
  typedef typename std::decay<Operand>::type Pointer;
  Operand&& operand;
  __HEDDLE_HOST_DEVICE Pointer operator+(ptrdiff_t count) const { return (char*)operand + count; }
  __HEDDLE_HOST_DEVICE Pointer operator-(ptrdiff_t count) const { return (char*)operand - count; }
  __HEDDLE_HOST_DEVICE Operand&& operator+=(ptrdiff_t count) const { return operand = *this + count; }
  __HEDDLE_HOST_DEVICE Operand&& operator-=(ptrdiff_t count) const { return operand = *this - count; }
  friend __HEDDLE_HOST_DEVICE Pointer operator+(ptrdiff_t count, __heddle_byte_pointer base) { return base + count; }
};

// In a template, the operand may be a `void*` in only some instances.
template <class Operand>
__HEDDLE_HOST_DEVICE typename std::conditional<
    std::is_void<typename std::remove_pointer<typename std::decay<Operand>::type>::type>::value,
    __heddle_byte_pointer<Operand>, Operand&&>::type
__heddle_in_bytes(Operand&& operand) {
  return {static_cast<Operand&&>(operand)};
}
