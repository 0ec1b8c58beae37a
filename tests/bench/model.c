/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* model-bench [MODEL.onnx SLOTS]
 *
 * Without arguments, it times the decoding of 16 slots of 8400 anchors and 80 classes, up to the
 * rows on the host. With them, it prints how many slots a second ONNX Runtime alone runs of a model
 * whose input is `images`, in float32 at 640x640, and whose output is `output0`. */
#include <stdio.h>
#include <stdlib.h>

#include "gst/model/gstcufruntime.h"
#include "kernels/decode/decode.h"
#include "tests/support/device.h"
#include "tests/support/random.h"

enum {
  SLOTS = 16,
  ANCHORS = 8400,
  CLASSES = 80,
  FIELDS = 4 + CLASSES,
  SIZE = 640,
  COPIES = 4, /* of the output, which together exceed the cache */
  RUNS = 200
};

GST_DEBUG_CATEGORY (gst_cuf_debug);

static CufError error;

/* Each object has several anchors, whose boxes lie within a few pixels. */
static void
draw_objects (gfloat (*output)[ANCHORS], gint objects, gint anchors_each, Random *random)
{
  for (gint field = 0; field < FIELDS; field++) {
    for (gint anchor = 0; anchor < ANCHORS; anchor++)
      output[field][anchor] = (gfloat) random_real (random, 0, field < 4 ? SIZE : 0.01);
  }
  for (gint object = 0; object < objects; object++) {
    const gint class = random_int (random, 0, 2);

    for (gint field = 0; field < 5; field++) {
      const gdouble value =
          field < 2 ? random_real (random, 0, SIZE) : random_real (random, 30, 90);

      for (gint i = 0; i < anchors_each; i++)
        output[field < 4 ? field : 4 + class][object * (ANCHORS / objects) + i] =
            (gfloat) (field < 4 ? value + random_real (random, -1, 1)
                                : random_real (random, 0.3, 0.9));
    }
  }
}

static void
time_decoding (CufOp *op, gint objects, gint anchors_each)
{
  const gsize size = sizeof (gfloat) * SLOTS * FIELDS * ANCHORS;
  g_autofree gfloat (*outputs)[FIELDS][ANCHORS] = g_malloc (size);
  CufTable copies[COPIES] = { 0 };
  Random random = { 1 };
  gint64 start = 0;

  for (gint slot = 0; slot < SLOTS; slot++)
    draw_objects (outputs[slot], objects, anchors_each, &random);
  for (gint i = 0; i < COPIES; i++)
    require (cuf_table_write (&copies[i], &op->stream, outputs, size, &error), &error);
  for (gint run = -COPIES; run < RUNS; run++) {
    CufView boxes = { copies[(run + COPIES) % COPIES].buffer.data, CUF_VALUE_FLOAT32, 0,
      FIELDS * ANCHORS, 1, ANCHORS },
            scores = boxes;

    scores.first = 4 * ANCHORS;
    start = run == 0 ? g_get_monotonic_time () : start;
    require (cuf_decode_plan (op,
                 &(CufDecodeParams){ { { ANCHORS, boxes, scores, .scale = { 1, 1 } } }, 1,
                     CUF_SCORES_BEST, CUF_BOXES_CENTRE, CLASSES, .min_score = 0.25F, 0.7F, 300 },
                 NULL, 0, &error) &&
            cuf_decode_run (op, SLOTS, &error),
        &error);
  }
  printf ("| %d | %d | %d | %.0f |\n", objects, objects * anchors_each,
      cuf_decode_get (op, 0).count, (gdouble) (g_get_monotonic_time () - start) / RUNS);
  for (gint i = 0; i < COPIES; i++)
    cuf_table_clear (&copies[i], &op->stream);
}

#define CALL(...) require (GST_CUF_ORT_CALL (ort, &error, __VA_ARGS__), &error)

static void
time_model (const CufStream *stream, const gchar *path, gint slots)
{
  const GstCufRuntime *ort = gst_cuf_runtime_load (NULL, &error);
  const gint64 dims[] = { slots, 3, SIZE, SIZE };
  const gsize size = sizeof (gfloat) * slots * 3 * SIZE * SIZE;
  OrtSessionOptions *options;
  OrtMemoryInfo *memory;
  OrtIoBinding *binding;
  OrtSession *session;
  OrtValue *input;
  CufBuffer pictures = { 0 };
  gint64 start = 0;
  gint runs = 0;

  if (!ort)
    g_error ("%s", error.message);
  require (cuf_buffer_reserve_zeroed (&pictures, stream, size, &error), &error);
  CALL (CreateSessionOptions, &options);
  require (!stream->gpu ||
          gst_cuf_runtime_add_provider (
              ort, options, GST_CUF_PROVIDER_CUDA, NULL, 0, stream->handle, &error),
      &error);
  CALL (CreateSession, ort->env, path, options, &session);
  CALL (CreateMemoryInfo, stream->gpu ? "Cuda" : "Cpu", OrtDeviceAllocator, 0, OrtMemTypeDefault,
      &memory);
  CALL (CreateTensorWithDataAsOrtValue, memory, pictures.data, size, dims, 4,
      ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, &input);
  CALL (CreateIoBinding, session, &binding);
  CALL (BindInput, binding, "images", input);
  CALL (BindOutputToDevice, binding, "output0", memory);
  for (runs = -3; runs <= 0 || g_get_monotonic_time () < start + G_TIME_SPAN_SECOND; runs++) {
    start = runs == 0 ? g_get_monotonic_time () : start;
    CALL (RunWithBinding, session, NULL, binding);
  }
  printf ("%.0f\n", 1e6 * runs * slots / (gdouble) (g_get_monotonic_time () - start));
  ort->ReleaseIoBinding (binding);
  ort->ReleaseValue (input);
  ort->ReleaseMemoryInfo (memory);
  ort->ReleaseSession (session);
  ort->ReleaseSessionOptions (options);
  cuf_buffer_clear (&pictures, stream);
}

int
main (int argc, char **argv)
{
  CufStream stream = { 0 };

  gst_cuf_runtime_refuse_telemetry ();
  gst_init (NULL, NULL);
  GST_DEBUG_CATEGORY_INIT (gst_cuf_debug, "cudafilters", 0, NULL);
  device_open (&stream, NULL);
  if (argc == 3) {
    time_model (&stream, argv[1], (gint) strtol (argv[2], NULL, 10));
  } else {
    CufOp *op = cuf_op_new (&cuf_decode_class, stream, &error);

    require (op, &error);
    printf ("| Objects | Anchors above the score | Rows | µs on %s |\n| --: | --: | --: | --: |\n",
        stream.gpu ? cuf_gpu_name (stream.gpu) : "the CPU");
    time_decoding (op, 20, 10);
    time_decoding (op, 100, 10);
    time_decoding (op, 300, 28);
    cuf_op_free (op);
  }
  device_close (&stream);
  return 0;
}
