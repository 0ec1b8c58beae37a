/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Failures, as a kind for programs and a sentence for people. */
#pragma once

#include <stdbool.h>

typedef enum {
  CUF_ERROR_NONE,
  CUF_ERROR_INVALID,   /* a parameter, a file or a frame is wrong */
  CUF_ERROR_NO_GPU,    /* no driver, no device, or none that runs the kernels */
  CUF_ERROR_NO_MEMORY, /* on the host or on the device */
  CUF_ERROR_CUDA,      /* any other failed driver call */
} CufErrorKind;

/* Starts zeroed and owns nothing. */
typedef struct {
  CufErrorKind kind;
  char message[512];
} CufError;

/* Records a failure, unless `error` is NULL or already holds one: the first is the cause. */
void cuf_error_set (CufError *error, CufErrorKind kind, const char *format, ...)
    __attribute__ ((format (printf, 3, 4)));

/* For `return cuf_fail (...)`. */
#define cuf_fail(error, kind, ...) (cuf_error_set (error, kind, __VA_ARGS__), false)
#define cuf_invalid(error, ...) cuf_fail (error, CUF_ERROR_INVALID, __VA_ARGS__)
