/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The entries of ONNX Runtime's table that we call, with their places in it. The table only ever
 * grows, so building needs no ONNX Runtime. tests/support/onnxruntime-api.c holds these against the
 * real header. */
#pragma once

#define GST_CUF_ORT_VERSION 17

/* clang-format off */
#define GST_CUF_ORT_ENTRIES(X) \
  X (2, const char *, GetErrorMessage, const OrtStatus *) \
  X (4, OrtStatus *, CreateEnvWithCustomLogger, OrtLoggingFunction, void *, OrtLoggingLevel, \
      const char *, OrtEnv **) \
  X (6, OrtStatus *, DisableTelemetryEvents, const OrtEnv *) \
  X (7, OrtStatus *, CreateSession, const OrtEnv *, const char *, const OrtSessionOptions *, \
      OrtSession **) \
  X (10, OrtStatus *, CreateSessionOptions, OrtSessionOptions **) \
  X (30, OrtStatus *, SessionGetInputCount, const OrtSession *, size_t *) \
  X (31, OrtStatus *, SessionGetOutputCount, const OrtSession *, size_t *) \
  X (33, OrtStatus *, SessionGetInputTypeInfo, const OrtSession *, size_t, OrtTypeInfo **) \
  X (34, OrtStatus *, SessionGetOutputTypeInfo, const OrtSession *, size_t, OrtTypeInfo **) \
  X (36, OrtStatus *, SessionGetInputName, const OrtSession *, size_t, OrtAllocator *, char **) \
  X (37, OrtStatus *, SessionGetOutputName, const OrtSession *, size_t, OrtAllocator *, char **) \
  X (49, OrtStatus *, CreateTensorWithDataAsOrtValue, const OrtMemoryInfo *, void *, size_t, \
      const int64_t *, size_t, ONNXTensorElementDataType, OrtValue **) \
  X (51, OrtStatus *, GetTensorMutableData, OrtValue *, void **) \
  X (55, OrtStatus *, CastTypeInfoToTensorInfo, const OrtTypeInfo *, \
      const OrtTensorTypeAndShapeInfo **) \
  X (60, OrtStatus *, GetTensorElementType, const OrtTensorTypeAndShapeInfo *, \
      ONNXTensorElementDataType *) \
  X (61, OrtStatus *, GetDimensionsCount, const OrtTensorTypeAndShapeInfo *, size_t *) \
  X (62, OrtStatus *, GetDimensions, const OrtTensorTypeAndShapeInfo *, int64_t *, size_t) \
  X (65, OrtStatus *, GetTensorTypeAndShape, const OrtValue *, OrtTensorTypeAndShapeInfo **) \
  X (68, OrtStatus *, CreateMemoryInfo, const char *, OrtAllocatorType, int, OrtMemType, \
      OrtMemoryInfo **) \
  X (76, OrtStatus *, AllocatorFree, OrtAllocator *, void *) \
  X (78, OrtStatus *, GetAllocatorWithDefaultOptions, OrtAllocator **) \
  X (93, void, ReleaseStatus, OrtStatus *) \
  X (94, void, ReleaseMemoryInfo, OrtMemoryInfo *) \
  X (95, void, ReleaseSession, OrtSession *) \
  X (96, void, ReleaseValue, OrtValue *) \
  X (98, void, ReleaseTypeInfo, OrtTypeInfo *) \
  X (99, void, ReleaseTensorTypeAndShapeInfo, OrtTensorTypeAndShapeInfo *) \
  X (100, void, ReleaseSessionOptions, OrtSessionOptions *) \
  X (111, OrtStatus *, SessionGetModelMetadata, const OrtSession *, OrtModelMetadata **) \
  X (116, OrtStatus *, ModelMetadataLookupCustomMetadataMap, const OrtModelMetadata *, \
      OrtAllocator *, const char *, char **) \
  X (118, void, ReleaseModelMetadata, OrtModelMetadata *) \
  X (130, OrtStatus *, AddSessionConfigEntry, OrtSessionOptions *, const char *, const char *) \
  X (133, OrtStatus *, RunWithBinding, OrtSession *, const OrtRunOptions *, const OrtIoBinding *) \
  X (134, OrtStatus *, CreateIoBinding, OrtSession *, OrtIoBinding **) \
  X (135, void, ReleaseIoBinding, OrtIoBinding *) \
  X (136, OrtStatus *, BindInput, OrtIoBinding *, const char *, const OrtValue *) \
  X (137, OrtStatus *, BindOutput, OrtIoBinding *, const char *, const OrtValue *) \
  X (138, OrtStatus *, BindOutputToDevice, OrtIoBinding *, const char *, const OrtMemoryInfo *) \
  X (140, OrtStatus *, GetBoundOutputValues, const OrtIoBinding *, OrtAllocator *, OrtValue ***, \
      size_t *) \
  X (170, OrtStatus *, SessionOptionsAppendExecutionProvider_TensorRT_V2, OrtSessionOptions *, \
      const OrtTensorRTProviderOptionsV2 *) \
  X (171, OrtStatus *, CreateTensorRTProviderOptions, OrtTensorRTProviderOptionsV2 **) \
  X (172, OrtStatus *, UpdateTensorRTProviderOptions, OrtTensorRTProviderOptionsV2 *, \
      const char *const *, const char *const *, size_t) \
  X (174, void, ReleaseTensorRTProviderOptions, OrtTensorRTProviderOptionsV2 *) \
  X (204, OrtStatus *, SessionOptionsAppendExecutionProvider_CUDA_V2, OrtSessionOptions *, \
      const OrtCUDAProviderOptionsV2 *) \
  X (205, OrtStatus *, CreateCUDAProviderOptions, OrtCUDAProviderOptionsV2 **) \
  X (206, OrtStatus *, UpdateCUDAProviderOptions, OrtCUDAProviderOptionsV2 *, \
      const char *const *, const char *const *, size_t) \
  X (208, void, ReleaseCUDAProviderOptions, OrtCUDAProviderOptionsV2 *) \
  X (261, OrtStatus *, UpdateTensorRTProviderOptionsWithValue, OrtTensorRTProviderOptionsV2 *, \
      const char *, void *) \
  X (263, OrtStatus *, UpdateCUDAProviderOptionsWithValue, OrtCUDAProviderOptionsV2 *, \
      const char *, void *)

#define GST_CUF_ORT_CONSTANTS(X) \
  X (ORT_LOGGING_LEVEL_WARNING, 2) \
  X (OrtDeviceAllocator, 0) \
  X (OrtMemTypeDefault, 0) \
  X (ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, 1) \
  X (ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8, 2) \
  X (ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32, 6) \
  X (ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64, 7) \
  X (ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16, 10)
/* clang-format on */
