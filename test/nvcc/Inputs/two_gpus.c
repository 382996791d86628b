// As much of a driver as `-arch=native` asks: one GPU of 9.0 and one of 8.9.
int cuInit(unsigned flags) { return flags; }
int cuDeviceGetCount(int* count) { return *count = 2, 0; }
int cuDeviceGet(int* device, int ordinal) { return *device = ordinal, 0; }
int cuDeviceGetAttribute(int* value, int attribute, int device) {
  const int capabilities[2][2] = {{9, 0}, {8, 9}};
  return *value = capabilities[device][attribute - 75], 0;
}
