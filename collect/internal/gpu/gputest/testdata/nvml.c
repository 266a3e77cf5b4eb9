// A fake NVML: H100s that draw a steady 300 W. gputest.go describes the settings.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { OK = 0, NOT_SUPPORTED = 3, NOT_FOUND = 6, INSUFFICIENT_SIZE = 7 };
enum { WATTS = 300, TOTAL_MIB = 81559, MAX_GPUS = 8, MAX_PROCESSES = 64 };
#define RESERVED_BYTES (615 << 20)

typedef int *device;
typedef struct { uint64_t total, free, used; } memory;
typedef struct { unsigned version; uint64_t total, reserved, free, used; } memory_v2;
typedef struct { unsigned gpu, memory; } utilisation;
typedef struct {
  unsigned pid;
  uint64_t bytes;
#ifndef OLD_DRIVER
  unsigned gpu_instance, compute_instance;
#endif
} process;

static int gpus[MAX_GPUS] = {0, 1, 2, 3, 4, 5, 6, 7};

static long setting(const char *name, long fallback) {
  const char *value = getenv(name);
  return value && *value ? strtol(value, NULL, 0) : fallback;
}

static unsigned processes_on(device d, process *found) {
  const char *path = getenv("FAKE_NVML_PROCESS_FILE");
  FILE *file = path ? fopen(path, "r") : NULL;
  if (!file) return 0;
  unsigned count = 0;
  for (char line[80]; count < MAX_PROCESSES && fgets(line, sizeof line, file);) {
    int pid, gpu = 0, mib = 1024;
    if (sscanf(line, "%d %d %d", &pid, &gpu, &mib) >= 1 && gpu == *d)
      found[count++] = (process){.pid = pid, .bytes = (uint64_t)mib << 20};
  }
  fclose(file);
  return count;
}

int nvmlInit_v2(void) { return OK; }
int nvmlShutdown(void) { return OK; }
const char *nvmlErrorString(int status) { return "fake NVML error"; }
int nvmlSystemGetDriverVersion(char *out, unsigned size) { snprintf(out, size, "580.173.02"); return OK; }
int nvmlSystemGetCudaDriverVersion(int *out) { *out = 13000; return OK; }
int nvmlDeviceGetCount_v2(unsigned *out) { *out = setting("FAKE_NVML_COUNT", 1); return OK; }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, device *out) { *out = &gpus[index % MAX_GPUS]; return OK; }
int nvmlDeviceGetName(device d, char *out, unsigned size) { snprintf(out, size, "NVIDIA H100 80GB HBM3"); return OK; }
int nvmlDeviceGetUUID(device d, char *out, unsigned size) { snprintf(out, size, "GPU-fa%d-0000", *d); return OK; }
int nvmlDeviceGetPowerUsage(device d, unsigned *out) { *out = WATTS * 1000; return OK; }
int nvmlDeviceGetUtilizationRates(device d, utilisation *out) { *out = (utilisation){90 - 10 * *d, 40}; return OK; }

// As on a real card, this older call counts the driver's reservation as used.
int nvmlDeviceGetMemoryInfo(device d, memory *out) {
  process found[MAX_PROCESSES];
  *out = (memory){.total = (uint64_t)TOTAL_MIB << 20, .used = RESERVED_BYTES};
  for (unsigned i = processes_on(d, found); i > 0; i--) out->used += found[i - 1].bytes;
  out->free = out->total - out->used;
  return OK;
}

#ifdef OLD_DRIVER
#define nvmlDeviceGetComputeRunningProcesses_v3 nvmlDeviceGetComputeRunningProcesses
#define nvmlDeviceGetCurrentClocksEventReasons nvmlDeviceGetCurrentClocksThrottleReasons
#else
int nvmlDeviceGetMemoryInfo_v2(device d, memory_v2 *out) {
  memory all;
  nvmlDeviceGetMemoryInfo(d, &all);
  *out = (memory_v2){out->version, all.total, RESERVED_BYTES, all.free, all.used - RESERVED_BYTES};
  return OK;
}

int nvmlDeviceGetTotalEnergyConsumption(device d, uint64_t *millijoules) {
  if (*d == setting("FAKE_NVML_NO_ENERGY", -1)) return NOT_SUPPORTED;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  *millijoules = WATTS * (now.tv_sec * 1e3 + now.tv_nsec / 1e6);
  return OK;
}

int nvmlDeviceGetMigMode(device d, unsigned *current, unsigned *pending) {
  *current = *pending = *d == setting("FAKE_NVML_MIG", -1);
  return OK;
}

int nvmlDeviceGetHandleByUUID(const char *uuid, device *out) {
  long parent = setting("FAKE_NVML_MIG", -1);
  if (parent < 0 || strcmp(uuid, "MIG-fake") != 0) return NOT_FOUND;
  *out = &gpus[parent % MAX_GPUS];
  return OK;
}

int nvmlDeviceGetDeviceHandleFromMigDeviceHandle(device partition, device *out) { *out = partition; return OK; }
#endif

int nvmlDeviceGetCurrentClocksEventReasons(device d, uint64_t *out) { *out = setting("FAKE_NVML_REASONS", 0x4); return OK; }

int nvmlDeviceGetComputeRunningProcesses_v3(device d, unsigned *count, process *out) {
  process found[MAX_PROCESSES];
  unsigned room = *count;
  *count = processes_on(d, found);
  if (*count > room) return INSUFFICIENT_SIZE;
  memcpy(out, found, *count * sizeof *found);
  return OK;
}
