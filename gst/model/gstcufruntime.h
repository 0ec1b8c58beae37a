/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* ONNX Runtime, loaded at run time. */
#pragma once

#include "common/gpu.h"
#include "gst/gstcuf.h"
#include "gst/model/gstcufortentries.h"

typedef struct OrtAllocator OrtAllocator;
typedef struct OrtEnv OrtEnv;
typedef struct OrtIoBinding OrtIoBinding;
typedef struct OrtMemoryInfo OrtMemoryInfo;
typedef struct OrtModelMetadata OrtModelMetadata;
typedef struct OrtRunOptions OrtRunOptions;
typedef struct OrtSession OrtSession;
typedef struct OrtSessionOptions OrtSessionOptions;
typedef struct OrtStatus OrtStatus;
typedef struct OrtTensorTypeAndShapeInfo OrtTensorTypeAndShapeInfo;
typedef struct OrtTypeInfo OrtTypeInfo;
typedef struct OrtValue OrtValue;
/* One type, so that one function serves both providers. */
typedef struct OrtProviderOptions OrtCUDAProviderOptionsV2, OrtTensorRTProviderOptionsV2;
typedef int OrtAllocatorType, OrtLoggingLevel, OrtMemType, ONNXTensorElementDataType;
typedef void (*OrtLoggingFunction) (void *data, OrtLoggingLevel level, const char *category,
    const char *id, const char *place, const char *message);

#define GST_CUF_ORT_CONSTANT(name, value) name = (value),
enum {
  GST_CUF_ORT_CONSTANTS (GST_CUF_ORT_CONSTANT)
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator */
#define GST_CUF_ORT_MEMBER(place, Result, name, ...) Result (*name) (__VA_ARGS__);

/* Lasts as long as the process. */
typedef struct {
  OrtEnv *env;
  OrtAllocator *allocator;
  GST_CUF_ORT_ENTRIES (GST_CUF_ORT_MEMBER)
} GstCufRuntime;

/* Keeps a runtime that is loaded later from reporting to its maker, unless the user has chosen.
 * This changes the environment, so it belongs before a pipeline's threads start. */
void gst_cuf_runtime_refuse_telemetry (void);

/* `path` is the library or its folder, or NULL to ask the environment and then the loader. NULL on
 * failure. */
const GstCufRuntime *gst_cuf_runtime_load (const gchar *path, CufError *error);

/* Calls an entry that has a status, whose message becomes the error. */
#define GST_CUF_ORT_CALL(ort, error, name, ...) \
  gst_cuf_runtime_check (ort, (ort)->name (__VA_ARGS__), error)
gboolean gst_cuf_runtime_check (const GstCufRuntime *ort, OrtStatus *status, CufError *error);

typedef enum {
  GST_CUF_PROVIDER_AUTO,
  GST_CUF_PROVIDER_CPU,
  GST_CUF_PROVIDER_CUDA,
  GST_CUF_PROVIDER_TENSORRT
} GstCufProvider;

/* A GstCufParse for name=value pairs between commas. */
GBytes *gst_cuf_parse_provider_options (const gchar *text, CufError *error);

/* Adds CUDA or TensorRT to a session's options. `pairs` may be NULL, and so may `stream`. */
gboolean gst_cuf_runtime_add_provider (const GstCufRuntime *ort, OrtSessionOptions *options,
    GstCufProvider provider, GBytes *pairs, gint device_id, gpointer stream, CufError *error);
