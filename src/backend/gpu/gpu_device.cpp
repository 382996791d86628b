#include "backend/backend.h"

heddle::Result<heddle::backend::Devices> heddle::backend::find_gpu_devices() {
  return Status::error("this build has no GPU back end", cudaErrorNoDevice);
}
