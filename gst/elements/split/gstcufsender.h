/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs one job at a time beside the streaming thread, so that the model can take the next tensor
 * while the last one's frames are sent. */
#pragma once

#include <glib.h>

typedef struct {
  GMutex lock;
  GCond ended;
  GFunc run;
  gpointer data;
  gpointer job; /* NULL while it is idle */
} GstCufSender;

/* `run` gets a job and `data`. */
void gst_cuf_sender_init (GstCufSender *self, GFunc run, gpointer data);
void gst_cuf_sender_clear (GstCufSender *self);

/* The sender must be idle. */
void gst_cuf_sender_start (GstCufSender *self, gpointer job);
/* Returns once it is. */
void gst_cuf_sender_await (GstCufSender *self);
