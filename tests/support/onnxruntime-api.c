/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compiles only if our declarations are those of the ONNX Runtime header on the include path. */
#include <onnxruntime_c_api.h>
#include <stddef.h>

#include "gst/model/gstcufortentries.h"

#define CHECK_ENTRY(place, Result, name, ...) \
  _Static_assert(offsetof (OrtApi, name) == (place) * sizeof (void *), #name); \
  _Static_assert(__builtin_types_compatible_p ( \
                     __typeof__ (((OrtApi *) NULL)->name), Result (*) (__VA_ARGS__)), \
      #name);
#define CHECK_CONSTANT(name, value) _Static_assert((name) == (value), #name);

GST_CUF_ORT_ENTRIES (CHECK_ENTRY)
GST_CUF_ORT_CONSTANTS (CHECK_CONSTANT)
