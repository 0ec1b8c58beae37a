/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Failures, as a kind for programs and a sentence for people. */
#pragma once

#include <stdbool.h>

typedef enum {
  CUF_ERROR_NONE,
  CUF_ERROR_INVALID,   /* a parameter or a file is wrong */
  CUF_ERROR_BAD_FRAME, /* a frame is not what its description says, or does not fit another */
  CUF_ERROR_NO_GPU,    /* no driver, no device, or none that runs the kernels */
  CUF_ERROR_NO_MEMORY, /* on the host or on the device */
  CUF_ERROR_CUDA,      /* any other failed driver call */
} CufErrorKind;

/* A line of this source code. */
typedef struct {
  const char *file, *function;
  int line;
} CufPlace;

#define CUF_HERE ((CufPlace){ __FILE__, __func__, __LINE__ })

/* Starts zeroed and owns nothing. */
typedef struct {
  CufErrorKind kind;
  char message[512];
  CufPlace place; /* where it was first noticed */
} CufError;

/* Records a failure, unless `error` is NULL or already holds one: the first is the cause. */
void cuf_error_set_at (CufError *error, CufPlace place, CufErrorKind kind, const char *format, ...)
    __attribute__ ((cold, format (printf, 4, 5)));
#define cuf_error_set(error, ...) cuf_error_set_at (error, CUF_HERE, __VA_ARGS__)

/* These are false, for `return cuf_fail (...)`. */
#define cuf_fail(error, kind, ...) (cuf_error_set (error, kind, __VA_ARGS__), false)
#define cuf_invalid(error, ...) cuf_fail (error, CUF_ERROR_INVALID, __VA_ARGS__)
#define cuf_bad_frame(error, ...) cuf_fail (error, CUF_ERROR_BAD_FRAME, __VA_ARGS__)

/* Gives `cause`, another CufError, a new message. It keeps its kind and its place. */
#define cuf_reword(error, cause, ...) \
  (cuf_error_set_at (error, (cause).place, (cause).kind, __VA_ARGS__), false)
