// The fields of the structures that both APIs have for external and sparse resources, under names of their own.
#pragma once

#define __HEDDLE_EXTERNAL_HANDLE(object) \
  union {                                \
    int fd;                              \
    struct {                             \
      void* handle;                      \
      const void* name;                  \
    } win32;                             \
    const void* object;                  \
  } handle
#define __HEDDLE_SEMAPHORE_FENCES \
  struct {                        \
    unsigned long long value;     \
  } fence;                        \
  union {                         \
    void* fence;                  \
    unsigned long long reserved;  \
  } nvSciSync
#define __HEDDLE_SIGNAL_FIELDS \
  struct {                     \
    __HEDDLE_SEMAPHORE_FENCES; \
    struct {                   \
      unsigned long long key;  \
    } keyedMutex;              \
    unsigned int reserved[12]; \
  } params;                    \
  unsigned int flags, reserved[16]
#define __HEDDLE_WAIT_FIELDS   \
  struct {                     \
    __HEDDLE_SEMAPHORE_FENCES; \
    struct {                   \
      unsigned long long key;  \
      unsigned int timeoutMs;  \
    } keyedMutex;              \
    unsigned int reserved[10]; \
  } params;                    \
  unsigned int flags, reserved[16]
#define __HEDDLE_SPARSE_FIELDS         \
  struct {                             \
    unsigned int width, height, depth; \
  } tileExtent;                        \
  unsigned int miptailFirstLevel;      \
  unsigned long long miptailSize;      \
  unsigned int flags, reserved[4]
