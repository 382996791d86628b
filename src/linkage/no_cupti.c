// Refuses the calls that PyTorch's profiler makes of CUPTI, NVIDIA's tracing library, which crashes on any driver but
// NVIDIA's. The Python package loads this ahead of it.

enum { kSuccess = 0, kNotSupported = 27 };

int cuptiGetResultString(int result, const char** text) {
  (void)result;
  *text = "CUPTI needs a GPU, and this device is Heddle's CPU";
  return kSuccess;
}

// A refusal reads no argument.
#define HEDDLE_REFUSE(name) \
  int cupti##name(void) { return kNotSupported; }

HEDDLE_REFUSE(ActivityDisable)
HEDDLE_REFUSE(ActivityEnable)
HEDDLE_REFUSE(ActivityEnableCudaEventDeviceTimestamps)
HEDDLE_REFUSE(ActivityEnableDriverApi)
HEDDLE_REFUSE(ActivityEnableRuntimeApi)
HEDDLE_REFUSE(ActivityFlushAll)
HEDDLE_REFUSE(ActivityGetNextRecord)
HEDDLE_REFUSE(ActivityGetNumDroppedRecords)
HEDDLE_REFUSE(ActivityPopExternalCorrelationId)
HEDDLE_REFUSE(ActivityPushExternalCorrelationId)
HEDDLE_REFUSE(ActivityRegisterCallbacks)
HEDDLE_REFUSE(ActivityRegisterTimestampCallback)
HEDDLE_REFUSE(ActivitySetAttribute)
HEDDLE_REFUSE(EnableCallback)
HEDDLE_REFUSE(EnableDomain)
HEDDLE_REFUSE(Finalize)
HEDDLE_REFUSE(GetCallbackName)
HEDDLE_REFUSE(GetVersion)
HEDDLE_REFUSE(Subscribe)
HEDDLE_REFUSE(Unsubscribe)
