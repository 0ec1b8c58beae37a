/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* kernel-bench [--once] [--no-check] MOSAIC [PATTERN]
 *
 * Times every row whose name matches PATTERN, beside NPP, CV-CUDA and a plain copy of the same
 * bytes, and checks its output against the CPU backend's. MOSAIC comes from mosaic.py. Calls run
 * back to back on one stream, over frames that rotate through far more memory than the L2 holds.
 * Prints tab-separated values, in microseconds. With --once each row makes a single call, for a
 * profiler. */
#include <assert.h>
#include <pthread.h>
#include <regex.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "kernels/compare/compare.h"
#include "tests/bench/boxes.h"
#include "tests/bench/copy.h"
#include "tests/bench/filters.h"
#include "tests/bench/order.h"
#include "tests/bench/peers.h"
#include "tests/support/device.h"

enum {
  ARENA_BYTES =
      384 << 20, /* holds the copy that stands beside a combination of the largest frames */
  ROUNDS = 5,
  /* Under this many microseconds the host's pace of launching shows, and that wanders. */
  BRIEF_TIME = 7,
  BRIEF_ROUNDS = 25,
  SLOW_TIME = 250, /* above which one round says enough */
  MAX_THREADS = 16
};

typedef enum {
  OURS,
  NPP,
  COPY,
  CVCUDA,
  CVCUDA_HQ,
  N_CONTENDERS
} Contender;

static const Peer *const peers[N_CONTENDERS] = {
  [NPP] = &npp_peer, [CVCUDA] = &cvcuda_peer, [CVCUDA_HQ] = &cvcuda_hq_peer
};
static const Peer *const tensor_peers[N_CONTENDERS] = {
  [NPP] = &npp_tensor_peer, [CVCUDA] = &cvcuda_tensor_peer, [CVCUDA_HQ] = &cvcuda_hq_peer
};

static const Peer *const filter_peers[N_CONTENDERS] = {
  [NPP] = &npp_filter_peer, [CVCUDA] = &cvcuda_filter_peer, [CVCUDA_HQ] = &cvcuda_hq_peer
};

typedef struct {
  bool chosen, wrong;
  double times[N_CONTENDERS];
  uint64_t checksum;
  double edges; /* Canny's share of the pixels */
} Result;

CUF_DECLARE_FATBIN (bench);

static CufStream stream;
static CufError error;
static Row *rows;
static Result *results;
static int n_rows;
static uint8_t *noise;
static uint8_t *noise_arena, *pattern_arena, *out_arena;
static void *copy_kernel;

static const Peer *
peer_of (const Row *row, Contender contender)
{
  return (row->work >= WORK_BLUR     ? filter_peers
          : row->work == WORK_TENSOR ? tensor_peers
                                     : peers)[contender];
}

/* Returns the bytes that the image takes from `memory`. */
static size_t
place (CufImage *image, const Row *row, const CufPicture *picture, uint8_t *memory)
{
  const int pixel = picture->format->grids[0].step;
  size_t size = row->unaligned ? pixel : 0;

  *image = (CufImage){ *picture };
  for (int plane = 0; plane < cuf_format_n_planes (picture->format); plane++) {
    const int row_bytes = cuf_format_row_bytes (picture->format, plane, picture->width);
    image->planes[plane] = memory + size;
    image->pitches[plane] = row->unaligned ? row_bytes + pixel : cuf_round_up (row_bytes, 128);
    size +=
        (size_t) image->pitches[plane] * cuf_format_rows (picture->format, plane, picture->height);
  }
  return (size + 511) / 512 * 512;
}

static size_t
frame_size (const Row *row, const CufPicture *picture)
{
  const size_t size = place (&(CufImage){ 0 }, row, picture, noise);

  assert (size > 0);
  return size;
}

static size_t
output_size (const Row *row)
{
  if (row->work != WORK_HOG)
    return frame_size (row, &row->out);

  const CufTensorShape shape = cuf_hog_shape (&row->in, (CufTurn){ 0 });
  return cuf_tensor_bytes (&shape);
}

static uint8_t *
make_input (const Row *row, int frame)
{
  const size_t size = frame_size (row, &row->in);
  uint8_t *memory = memcpy (malloc (size), noise, size);
  CufImage image;

  place (&image, row, &row->in, memory);
  const CufGrid grid = cuf_image_grid (&image, 0);
  if (row->has_pattern)
    draw_pattern (&grid, row->pattern, frame);
  return memory;
}

static void
transfer (CufDirection direction, uint8_t *host, uint8_t *device, size_t size)
{
  require (cuf_stream_transfer (
               &stream, direction, &(CufTransfer){ host, device, 0, 0, size, 1 }, &error) &&
          cuf_stream_drain (&stream, &error),
      &error);
}

static void
copy (const uint8_t *src, uint8_t *dst, size_t bytes)
{
  const CopyJob job = { src, dst, bytes / 16 };

  require (cuf_stream_launch (&stream,
               &(CufLaunch){ copy_kernel, cuf_div_up ((int) job.chunks, COPY_THREADS), COPY_THREADS,
                   0, &job },
               &error),
      &error);
}

static void
plan (CufOp *op, const Row *row, int frame)
{
  const CufCannyParams canny = { 50, 150, .aperture = 3, .blur_sigma = row->blur_sigma,
    .norm = CUF_NORM_L2, .edge_color = 0xffffffff };
  CufWarpParams warp = row->warp;
  CufError cause = { 0 };

  warp.map.matrix.m[0][2] += frame % 64 * 0.37;
  if (row->work == WORK_MIRROR)
    cuf_mirror_plan (op, &row->mirror);
  else if (row->work == WORK_RESIZE)
    cuf_resize_plan (op, &row->resize, &row->in, &row->out, &cause);
  else if (row->work == WORK_WARP)
    cuf_warp_plan (op, &warp, &row->in, &row->out, &cause);
  else if (row->work == WORK_CANNY)
    cuf_canny_plan (op, &canny, &row->in, &row->out, &cause);
  else if (row->work == WORK_DRAW)
    set_boxes (op, &row->in, frame, &cause);
  else if (row->work == WORK_REDACT)
    cuf_redact_plan (op, &row->redact, &row->in, &cause);
  else if (row->work == WORK_TENSOR)
    cuf_tensor_plan (op, &row->tensor, &cause);
  else if (row->work == WORK_DEMOSAIC)
    cuf_demosaic_plan (op, &row->demosaic, &row->in, &row->out, &cause);
  else if (row->work >= WORK_BLUR)
    plan_filter (op, row, &cause);
  else
    cuf_compare_plan (op, &cause);
  require (cause.kind == CUF_ERROR_NONE, &cause);
}

static CufOp *
new_op (const Row *row, CufStream where)
{
  static const CufOpClass *const classes[] = { &cuf_mirror_class, &cuf_resize_class,
    &cuf_warp_class, &cuf_canny_class, &cuf_compare_class, &cuf_draw_class, &cuf_redact_class,
    &cuf_tensor_class, &cuf_demosaic_class };
  CufOp *op = cuf_op_new (
      row->work >= WORK_BLUR ? filter_class (row->work) : classes[row->work], where, &error);

  require (op && (row->work != WORK_DRAW || add_box_texts (op, &error)), &error);
  plan (op, row, 0);
  return op;
}

/* A comparison reads the second image, where the others write it. Only a combination has `other`.
 */
static bool
run_op (
    CufOp *op, const Row *row, const CufImage *first, const CufImage *other, const CufImage *second)
{
  if (row->work == WORK_COMBINE)
    return cuf_op_run (op, &(CufRun){ (const CufImage[]){ *first, *other }, 2, second }, &error);
  if (row->work == WORK_HOG)
    return cuf_op_run (op, &(CufRun){ first, 1, .tensor = second->planes[0] }, &error);
  if (row->work >= WORK_BLOBS)
    return cuf_op_run (op, &(CufRun){ first, 1 }, &error) &&
        (row->work != WORK_MOTION || cuf_motion_read (op, &error));
  if (row->work == WORK_COMPARE)
    return cuf_op_run (op, &(CufRun){ (const CufImage[]){ *first, *second }, 2 }, &error);
  if (row->work == WORK_TENSOR) {
    cuf_tensor_set_cuts (op, row->cuts, row->tensor.max_slots, row->tensor.max_slots);
    return cuf_op_run (op, &(CufRun){ first, 1, .tensor = second->planes[0] }, &error);
  }
  /* Regions come with each frame, so sending them counts. */
  if (row->work == WORK_REDACT &&
      !cuf_redact_set_regions (op, row->regions, row->n_regions, &error))
    return false;
  return cuf_op_run (op, &(CufRun){ first, 1, second }, &error);
}

/* The place of a frame in an arena. */
static size_t
slot (size_t size, int frame)
{
  return frame % (ARENA_BYTES / size) * size;
}

/* Microseconds a call, on CALLS frames from `first`. */
static double
time_round (CufOp *op, const Row *row, Contender contender, uint8_t *in_arena, int first)
{
  int (*elapsed) (float *, void *, void *) = device_symbol ("cuEventElapsedTime");
  const size_t in_size = frame_size (row, &row->in), out_size = output_size (row);
  const size_t copy_size = ((row->work == WORK_COMBINE ? 2 : 1) * cuf_picture_bytes (&row->in) +
                               cuf_picture_bytes (&row->out)) /
      1024 * 512;
  const Peer *peer = peer_of (row, contender);
  static void *events[2];
  Round round = { row };
  float milliseconds;

  for (int i = 0; i < 2 && !events[i]; i++)
    require (CUF_GPU_CALL (stream.gpu, &error, cuEventCreate, &events[i], 0), &error);
  for (int i = 0; i < CALLS; i++) {
    place (&round.src[i], row, &row->in, in_arena + slot (in_size, first + i));
    place (&round.second[i], row, &row->in, noise_arena + slot (in_size, first + i));
    place (&round.dst[i], row, &row->out, out_arena + slot (out_size, first + i));
  }
  if (peer && peer->begin_round)
    peer->begin_round (&round);

  cuf_driver.cuEventRecord (events[0], stream.handle);
  for (int i = 0; i < CALLS; i++) {
    if (contender == OURS && row->replans)
      plan (op, row, i);
    if (contender == OURS)
      require (run_op (op, row, &round.src[i], &round.second[i], &round.dst[i]), &error);
    else if (peer)
      peer->run (&round, i);
    else
      copy (noise_arena + slot (copy_size, first + i), out_arena + slot (copy_size, first + i),
          copy_size);
  }
  cuf_driver.cuEventRecord (events[1], stream.handle);
  require (cuf_stream_drain (&stream, &error), &error);
  elapsed (&milliseconds, events[0], events[1]);
  return 1000.0 * milliseconds / CALLS;
}

static bool
can_take_part (const Row *row, const Peer *peer)
{
  return !peer || (row->has_peer && peer->prepare && peer->prepare (row, &stream));
}

/* The median of the rounds. The contenders take turns, so that a slow moment of the host does not
 * fall on one of them alone. Each leaves output in the L2 for the next calls to write back, so a
 * timed round follows an untimed one of the same contender. */
static void
time_contenders (CufOp *op, const Row *row, uint8_t *in_arena, double medians[N_CONTENDERS])
{
  double times[N_CONTENDERS][BRIEF_ROUNDS] = { 0 };
  bool takes_part[N_CONTENDERS];
  int frame = 0, rounds = ROUNDS;

  for (Contender c = OURS; c < N_CONTENDERS; c++)
    takes_part[c] = can_take_part (row, peer_of (row, c));
  for (int round = 0; round < rounds; round++) {
    for (Contender c = OURS; c < N_CONTENDERS; c++) {
      if (times[c][0] > SLOW_TIME) {
        times[c][round] = times[c][0];
      } else if (takes_part[c]) {
        time_round (op, row, c, in_arena, frame);
        times[c][round] = time_round (op, row, c, in_arena, frame + CALLS);
        frame += 2 * CALLS;
      }
    }
    if (times[OURS][round] < BRIEF_TIME)
      rounds = BRIEF_ROUNDS;
  }
  for (Contender c = OURS; c < N_CONTENDERS; c++) {
    qsort (times[c], rounds, sizeof (double), compare_doubles);
    medians[c] = times[c][rounds / 2];
  }
}

static void
copy_list (const CufBlobList *list, uint8_t *to)
{
  require (list, &error);
  memcpy (to, list, sizeof *list + list->count * sizeof (CufBlob));
}

static void
copy_ranking (const CufRanking *ranking, uint8_t *to)
{
  require (ranking, &error);
  memcpy (to, ranking, sizeof *ranking + ranking->count * sizeof (CufRanked));
}

/* What moves when the camera slips by four pixels. */
static const CufBlobList *
motion_after (CufOp *op, CufImage first)
{
  first.planes[0] += 4;
  return cuf_op_run (op, &(CufRun){ &first, 1 }, &error) ? cuf_motion_read (op, &error) : NULL;
}

/* Runs the first frame into zeroed memory, or against the second frame of noise. */
static uint64_t
checksum_of_run (CufOp *op, const Row *row, uint8_t *in, double *edges)
{
  const size_t size = output_size (row);
  uint8_t *host = calloc (size, 1);
  uint64_t checksum = 0;
  CufImage src, other, dst;

  place (&src, row, &row->in, in);
  place (&other, row, &row->in, op->stream.gpu ? noise_arena : noise);
  if (row->work == WORK_COMPARE)
    place (&dst, row, &row->out, (op->stream.gpu ? noise_arena : noise) + size);
  else
    place (&dst, row, &row->out, op->stream.gpu ? out_arena : host);
  require ((!op->stream.gpu || cuf_stream_zero (&stream, out_arena, size, &error)) &&
          run_op (op, row, &src, &other, &dst),
      &error);
  if (row->work == WORK_COMPARE)
    require (cuf_compare_read (op, (CufComparison *) host, &error), &error);
  else if (row->work == WORK_BLOBS)
    copy_list (cuf_blobs_read (op, &error), host);
  else if (row->work == WORK_MOTION)
    copy_list (motion_after (op, src), host);
  else if (row->work == WORK_CORNERS)
    copy_ranking (cuf_corners_read (op, &error), host);
  else if (row->work == WORK_LINES)
    copy_ranking (cuf_lines_read (op, &error), host);
  else if (op->stream.gpu)
    transfer (CUF_DOWNLOAD, host, out_arena, size);

  size_t set_bits = 0;
  for (const uint64_t *word = (uint64_t *) host; word < (uint64_t *) (host + size); word++) {
    checksum = (checksum << 5 | checksum >> 59) * 0x9e3779b97f4a7c15 + *word;
    set_bits += row->work == WORK_CANNY ? __builtin_popcountll (*word) : 0;
  }
  *edges = (double) set_bits / 8 / (double) cuf_picture_bytes (&row->out);
  free (host);
  return checksum;
}

static void
fill_pattern_arena (const Row *row, bool once)
{
  const size_t size = frame_size (row, &row->in);

  for (size_t frame = 0; frame < (once ? 1 : ARENA_BYTES / size); frame++) {
    if (frame > 0 && row->pattern != PATTERN_WALKERS) {
      copy (pattern_arena, pattern_arena + frame * size, size);
    } else {
      uint8_t *input = make_input (row, (int) frame);

      transfer (CUF_UPLOAD, input, pattern_arena + frame * size, size);
      free (input);
    }
  }
}

static void
measure (const Row *row, Result *result, bool once, bool check)
{
  CufOp *op = new_op (row, stream);
  uint8_t *in_arena = row->has_pattern ? pattern_arena : noise_arena;

  if (row->has_pattern)
    fill_pattern_arena (row, once);
  if (check || once)
    result->checksum = checksum_of_run (op, row, in_arena, &result->edges);
  if (!once)
    time_contenders (op, row, in_arena, result->times);
  cuf_op_free (op);
}

static void *
check_rows (void *next)
{
  for (int i; (i = atomic_fetch_add ((atomic_int *) next, 1)) < n_rows;) {
    if (results[i].chosen) {
      CufOp *op = new_op (&rows[i], (CufStream){ 0 });
      uint8_t *input = make_input (&rows[i], 0);

      results[i].wrong =
          checksum_of_run (op, &rows[i], input, &results[i].edges) != results[i].checksum;
      free (input);
      cuf_op_free (op);
    }
  }
  return NULL;
}

static void
check_on_all_cores (void)
{
  const int n_threads = cuf_clamp ((int) sysconf (_SC_NPROCESSORS_ONLN), 1, MAX_THREADS);
  pthread_t threads[MAX_THREADS];
  atomic_int next = 0;

  for (int i = 0; i < n_threads; i++)
    pthread_create (&threads[i], NULL, check_rows, &next);
  for (int i = 0; i < n_threads; i++)
    pthread_join (threads[i], NULL);
}

static void
print_row (const Row *row, const Result *result, bool checked)
{
  const double *times = result->times, base = results[row->base].times[OURS];
  double limit = row->most_time > 0 ? row->most_time : INFINITY;

  if (row->most_copies > 0)
    limit = fmin (limit, row->most_copies * times[COPY]);
  if (row->least_gain > 0 && times[NPP] > 0)
    limit = fmin (limit, times[NPP] / row->least_gain);
  if (row->beats_cvcuda && times[CVCUDA] > 0)
    limit = fmin (limit, times[CVCUDA]);
  if (row->most_of_base > 0 && base > 0)
    limit = fmin (limit, row->most_of_base * base);

  printf ("%s", row->name);
  if (checked && row->work == WORK_CANNY && row->pattern == PATTERN_MOSAIC && row->has_peer)
    printf (", %.0f%% edges", 100 * result->edges);
  for (Contender contender = OURS; contender < N_CONTENDERS; contender++)
    printf ("\t%.1f", times[contender]);
  printf ("\t%.1f\t%s\t%s\n", isinf (limit) ? 0 : limit,
      isinf (limit)              ? "none"
          : times[OURS] <= limit ? "met"
                                 : "MISSED",
      !checked            ? "unchecked"
          : result->wrong ? "WRONG"
                          : "equal");
}

static void
set_up (const char *mosaic_path)
{
  Random random = { 0 };

  require (load_mosaic (mosaic_path),
      &(CufError){ .message = "usage: kernel-bench [--once] [--no-check] MOSAIC [PATTERN]" });
  noise = malloc (ARENA_BYTES);
  for (size_t i = 0; i < ARENA_BYTES / 4; i++)
    ((uint32_t *) noise)[i] = random_bits (&random);
  require (device_open (&stream, &error) && cuf_gpu_enter (stream.gpu, &error) &&
          cuf_gpu_kernel (stream.gpu, CUF_FATBIN (bench), "cuf_bench_copy", &copy_kernel, &error) &&
          cuf_gpu_alloc (stream.gpu, ARENA_BYTES, &noise_arena, &error) &&
          cuf_gpu_alloc (stream.gpu, ARENA_BYTES, &pattern_arena, &error) &&
          cuf_gpu_alloc (stream.gpu, ARENA_BYTES, &out_arena, &error),
      &error);
  transfer (CUF_UPLOAD, noise, noise_arena, ARENA_BYTES);
  n_rows = make_rows (&rows);
  results = calloc (n_rows, sizeof *results);
}

int
main (int argc, char **argv)
{
  bool once = false, check = true, wrong = false;
  regex_t pattern;

  for (argv++; *argv && strncmp (*argv, "--", 2) == 0; argv++) {
    once |= strcmp (*argv, "--once") == 0;
    check = false;
  }
  set_up (argv[0]);
  require (regcomp (&pattern, argv[1] ? argv[1] : ".", REG_EXTENDED | REG_NOSUB) == 0,
      &(CufError){ .message = "bad PATTERN" });

  for (int i = 0; i < n_rows; i++) {
    results[i].chosen = regexec (&pattern, rows[i].name, 0, NULL, 0) == 0;
    if (results[i].chosen)
      measure (&rows[i], &results[i], once, check);
  }
  if (check)
    check_on_all_cores ();

  printf ("work on %s\tours\tnpp\tcopy\tcv-cuda\thqresize\tlimit\ttarget\toutput\n",
      cuf_gpu_name (stream.gpu));
  for (int i = 0; i < n_rows; i++) {
    if (results[i].chosen)
      print_row (&rows[i], &results[i], check);
    wrong |= results[i].wrong;
  }
  return wrong;
}
