// The channel format of each type that a texture can hold.
#pragma once

#include "cuda_runtime_api.h"

#ifdef __cplusplus

namespace __heddle {

/// The parts of a texel of type `T`. Any other type has no channels.
template <class T>
struct texel {
  enum { channels = 0, bits = 0, kind = cudaChannelFormatKindNone };
};

#define __HEDDLE_TEXEL(T, Element, count, format)                                                \
  template <>                                                                                    \
  struct texel<T> {                                                                              \
    typedef Element element;                                                                     \
    enum { channels = count, bits = 8 * sizeof(Element), kind = cudaChannelFormatKind##format }; \
  };
#define __HEDDLE_TEXELS(family, Element, format) \
  __HEDDLE_TEXEL(Element, Element, 1, format)    \
  __HEDDLE_TEXEL(family##1, Element, 1, format)  \
  __HEDDLE_TEXEL(family##2, Element, 2, format)  \
  __HEDDLE_TEXEL(family##4, Element, 4, format)
__HEDDLE_TEXELS(char, signed char, Signed)
__HEDDLE_TEXELS(uchar, unsigned char, Unsigned)
__HEDDLE_TEXELS(short, short, Signed)
__HEDDLE_TEXELS(ushort, unsigned short, Unsigned)
__HEDDLE_TEXELS(int, int, Signed)
__HEDDLE_TEXELS(uint, unsigned int, Unsigned)
__HEDDLE_TEXELS(float, float, Float)
#if CHAR_MIN < 0
__HEDDLE_TEXEL(char, char, 1, Signed)
#else
__HEDDLE_TEXEL(char, char, 1, Unsigned)
#endif
#undef __HEDDLE_TEXELS
#undef __HEDDLE_TEXEL

}  // namespace __heddle

template <class T>
inline cudaChannelFormatDesc cudaCreateChannelDesc() {
  const int channels = __heddle::texel<T>::channels, bits = __heddle::texel<T>::bits;
  return cudaCreateChannelDesc(bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0, channels > 3 ? bits : 0,
                               cudaChannelFormatKind(int(__heddle::texel<T>::kind)));
}

/// For the normalised kinds, which come as 1, 2 and 4 channels of 8 bits, then of 16.
template <cudaChannelFormatKind kind>
inline cudaChannelFormatDesc cudaCreateChannelDesc() {
  const int index = kind - cudaChannelFormatKindUnsignedNormalized8X1, bits = index % 6 < 3 ? 8 : 16, shape = index % 3;
  return cudaCreateChannelDesc(bits, shape > 0 ? bits : 0, shape > 1 ? bits : 0, shape > 1 ? bits : 0, kind);
}

inline cudaChannelFormatDesc cudaCreateChannelDescHalf() {
  return cudaCreateChannelDesc(16, 0, 0, 0, cudaChannelFormatKindFloat);
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf1() { return cudaCreateChannelDescHalf(); }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf2() {
  return cudaCreateChannelDesc(16, 16, 0, 0, cudaChannelFormatKindFloat);
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf4() {
  return cudaCreateChannelDesc(16, 16, 16, 16, cudaChannelFormatKindFloat);
}

#endif
