__device__ int variable;
__global__ void kernel(int) {}

extern const void* const host_stub = reinterpret_cast<const void*>(kernel);
extern const void* const host_variable = &variable;
extern const char kPtx[] = R"(
.version 7.0
.target sm_52
.address_size 64
.visible .global .u32 variable;
.visible .global .attribute(.managed) .u32 managed;
.visible .global .texref texture;
.visible .global .surfref surface;
.visible .entry kernel(.param .u32 unused) { ret; }
)";
