/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Calls that GStreamer's CUDA library needs to find, but that no test reaches. */
enum {
  CUDA_ERROR_NOT_SUPPORTED = 801
};

/* clang-format off */
#define UNUSED(name) int name (void); int name (void) { return CUDA_ERROR_NOT_SUPPORTED; }

UNUSED (cuCtxEnablePeerAccess)
UNUSED (cuCtxDisablePeerAccess)
UNUSED (cuCtxGetLimit)
UNUSED (cuCtxSetLimit)
UNUSED (cuDeviceCanAccessPeer)
UNUSED (cuDeviceGetUuid)
UNUSED (cuEventSynchronize)
UNUSED (cuGetExportTable) /* NVRTC asks, and does without */
UNUSED (cuGLGetDevices_v2)
UNUSED (cuGraphicsMapResources)
UNUSED (cuGraphicsUnmapResources)
UNUSED (cuGraphicsUnregisterResource)
UNUSED (cuGraphicsGLRegisterImage)
UNUSED (cuGraphicsGLRegisterBuffer)
UNUSED (cuGraphicsResourceSetMapFlags_v2)
UNUSED (cuGraphicsSubResourceGetMappedArray)
UNUSED (cuGraphicsResourceGetMappedPointer_v2)
UNUSED (cuIpcGetEventHandle)
UNUSED (cuIpcOpenEventHandle)
UNUSED (cuIpcGetMemHandle)
UNUSED (cuIpcOpenMemHandle)
UNUSED (cuIpcCloseMemHandle)
UNUSED (cuMemcpyDtoD_v2)
UNUSED (cuMemcpyDtoDAsync_v2)
UNUSED (cuMemcpyDtoH_v2)
UNUSED (cuMemcpyHtoD_v2)
UNUSED (cuMemsetD2D8_v2)
UNUSED (cuMemsetD2D8Async)
UNUSED (cuMemsetD2D16_v2)
UNUSED (cuMemsetD2D16Async)
UNUSED (cuMemsetD2D32_v2)
UNUSED (cuMemsetD2D32Async)
UNUSED (cuTexObjectCreate)
UNUSED (cuTexObjectDestroy)
/* clang-format on */

/* GStreamer 1.22 asks for the name without a version. */
int cuStreamDestroy_v2 (void *stream);
int cuStreamDestroy (void *stream);

int
cuStreamDestroy (void *stream)
{
  return cuStreamDestroy_v2 (stream);
}
