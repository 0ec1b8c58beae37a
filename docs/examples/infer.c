/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* infer [SOURCE]
 *
 * Takes each tensor's pointer through DLPack, as an application with TensorRT or another engine
 * does. In place of a model, it prints the colour in the middle of each slot.
 *
 *   nvcc -DWITH_CUDA infer.c -o infer $(pkg-config --cflags --libs gstreamer-1.0 | sed
 * s/-pthread//g)
 *
 * Without -DWITH_CUDA any C compiler will do, and the tensors are made on the CPU. */
#include <dlpack/dlpack.h>
#include <gst/gst.h>

#ifdef WITH_CUDA
#include <cuda_runtime_api.h>
#define BACKEND ""
#else
#define BACKEND " backend=cpu"
#endif

/* NULL without a GPU. A stream of our own never waits for CUDA's default one. */
static gpointer
new_stream (void)
{
#ifdef WITH_CUDA
  cudaStream_t stream;

  if (cudaStreamCreateWithFlags (&stream, cudaStreamNonBlocking) == cudaSuccess)
    return stream;
#endif
  return NULL;
}

static gfloat
read_value (const DLTensor *tensor, gint64 index, gpointer stream)
{
  const gfloat *address = (const gfloat *) tensor->data + index;
  gfloat value = 0;

  if (tensor->device.device_type == kDLCPU)
    return *address;
#ifdef WITH_CUDA
  if (cudaMemcpyAsync (&value, address, sizeof value, cudaMemcpyDeviceToHost, stream) ||
      cudaStreamSynchronize (stream))
    g_error ("%s", cudaGetErrorString (cudaGetLastError ()));
#endif
  return value;
}

/* An engine would be given `tensor->data` as its input, and be run on `stream`. */
static void
run_model (const DLTensor *tensor, gpointer stream)
{
  const int64_t *shape = tensor->shape, *strides = tensor->strides;
  const gint64 middle = shape[2] / 2 * strides[2] + shape[3] / 2 * strides[3];

  for (gint64 slot = 0; slot < shape[0]; slot++) {
    g_print ("on the %s:", tensor->device.device_type == kDLCPU ? "CPU" : "GPU");
    for (gint64 channel = 0; channel < shape[1]; channel++)
      g_print (
          " %.2f", read_value (tensor, slot * strides[0] + channel * strides[1] + middle, stream));
    g_print ("\n");
  }
}

/* Runs on the streaming thread. It could return rows of boxes, to become the frames' regions. */
static GBytes *
annotate (GstElement *split, GstSample *sample, gpointer stream)
{
  guint64 address = 0;

  /* From here on, the stream waits for the tensor to be written. */
  g_signal_emit_by_name (split, "export-dlpack", gst_sample_get_buffer (sample),
      (gint64) (gintptr) stream, FALSE, &address);
  DLManagedTensor *loan = (DLManagedTensor *) (guintptr) address;
  if (loan) {
    run_model (&loan->dl_tensor, stream);
    /* What is queued on the stream by now still reads the tensor safely. */
    loan->deleter (loan);
  }
  return NULL;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  gst_init (&argc, &argv);
  g_autofree gchar *description = g_strconcat (argc > 1 ? argv[1] : "videotestsrc num-buffers=3",
      " ! cudatensor" BACKEND " ! cudatensorsplit name=split ! fakesink", NULL);
  g_autoptr (GstElement) pipeline = gst_parse_launch (description, &error);
  if (error) {
    g_printerr ("%s\n", error->message);
    return 1;
  }

  g_autoptr (GstElement) split = gst_bin_get_by_name (GST_BIN (pipeline), "split");
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_signal_connect (split, "annotate", G_CALLBACK (annotate), new_stream ());

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_autoptr (GstMessage) message =
      gst_bus_timed_pop_filtered (bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error (message, &error, NULL);
    g_printerr ("%s\n", error->message);
    return 1;
  }
  return 0;
}
