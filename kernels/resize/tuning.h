/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The numbers that were chosen for the resize's speed. None changes a byte of output.
 *
 * The cost model was fitted to a sweep of tile widths over the benchmark's rows, whose times are
 * not in the repository. The cost of a direct band and the case of a single wave were tuned later.
 * All of that was done on an H200, and says nothing of how well these numbers
 * suit other cards.
 *
 * To fit the factors again:
 *  1. Make choose_tiles() in bands.c return one width wherever it fits, and run kernel-bench
 *     on the resize's rows, as docs/performance.md shows. Repeat for each width.
 *  2. Choose factors with which estimate_time() is least at, or near, each row's fastest width.
 *     Only the order of its estimates matters.
 *  3. Undo the first step, and compare every row with docs/kernels.tsv.
 *
 * Try the other numbers one at a time, against the same rows. Kernels build on some of them, so run
 * the kernel harness on a GPU too. */
#pragma once

/* The tensor-core kernels. */
enum {
  /* The threads of a block, whose warps share out a tile's strips and then its bands. */
  CUF_BANDS_THREADS = 128,
  /* The most steps down the input that a short kernel loads at once. filter_columns() has a case
   * for each number up to this. */
  CUF_BANDS_SHORT_STEPS = 4,
  /* Beyond this many steps, too few tiles would each take too long, and the general kernel runs. */
  CUF_BANDS_MAX_STEPS = 20,
  /* The widest tile that the planner tries, in output pixels. */
  CUF_BANDS_MAX_TILE_WIDTH = 512,

  /* Loads in flight need room in the L1 cache, which has what shared memory leaves. On the largest
   * multiprocessors, this many blocks of this much shared memory leave enough. */
  CUF_BANDS_SMALL_BLOCKS = 6,
  CUF_BANDS_SMALL_SHARED_BYTES = 63 * 512,
  /* So do these. The planner widens no tile beyond this size. */
  CUF_BANDS_LARGE_BLOCKS = 5,
  CUF_BANDS_LARGE_SHARED_BYTES = 38 * 1024,
  /* A smaller multiprocessor must still hold this many blocks of a tile that was widened, and this
   * many of the narrowest, or else the general kernel runs. */
  CUF_BANDS_WANTED_BLOCKS = 4,
  CUF_BANDS_LEAST_BLOCKS = 2,
  /* What any GPU gives a block unasked. If the narrowest tile needs more, the general kernel runs.
   */
  CUF_BANDS_MAX_SHARED_BYTES = 48 * 1024,

  /* An input whose first grid is no larger is marked as read once, which leaves the L2 cache to the
   * output. */
  CUF_BANDS_SMALL_INPUT_BYTES = 7 << 20,
};

/* The blocks that a multiprocessor must have registers for, by the channels of the input's pixels.
 * Fewer blocks give each thread more registers for loads in flight. */
#define CUF_BANDS_BLOCKS(tall, channels) ((tall) ? 4 : (channels) == 4 ? 6 : 5)

/* The cost model that picks their tiles' width. Its unit is the time that a warp takes for one step
 * of one strip. */

/* What a tile costs however little it holds. */
#define CUF_COST_TILE 3
/* Finishing one output channel of one band, where it is only rounded. */
#define CUF_COST_DIRECT_BAND 0.5
/* The same, where it is mixed from several levels. */
#define CUF_COST_MIXED_BAND 1
/* A wave is as many blocks as the GPU holds at once. Each costs a tile's time however empty it is,
 * and this many times that again if it is full. */
#define CUF_COST_FULL_WAVE 2
/* The factor for tiles whose rows of output end within a sector of memory. */
#define CUF_COST_SPLIT_SECTORS 1.1

/* The kernels of at most two taps each way. */
enum {
  /* The threads of a block. Unless it enlarges, they are also a tile's width in pixels. */
  CUF_SPARSE_THREADS = 128,
  /* The rows of such a tile. A thread has the loads for all of them in flight together. */
  CUF_SPARSE_ROWS = 4,
  /* The rows of an enlarged tile, over which a thread uses the same weights across. */
  CUF_ENLARGE_ROWS = 16,
  /* The enlarging blocks that a multiprocessor must have registers for. */
  CUF_ENLARGE_BLOCKS = 8,
};

/* The width of an enlarged tile. A thread has the registers for four bytes of GRAY8, interleaved
 * chroma or RGB, and for eight of the other layouts, which need fewer weights. */
#define CUF_ENLARGE_BYTES(step, channels) \
  (CUF_SPARSE_THREADS * ((step) == (channels) && (step) < 4 ? 4 : 8))

/* The blocks of the other two: few enough that a thread has the registers to start all its loads at
 * once. Not every multiprocessor holds more than eight. */
#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900)
#define CUF_SPARSE_BLOCKS(nearest, channels) ((nearest) ? 16 : (channels) > 2 ? 8 : 10)
#else
#define CUF_SPARSE_BLOCKS(nearest, channels) 8
#endif

/* The kernel for everything else. */
enum {
  /* The threads of a block, and so the most output pixels in a tile. */
  CUF_GENERAL_THREADS = 256,
  /* The blocks that a multiprocessor must have registers for. */
  CUF_GENERAL_BLOCKS = 4,
  /* The input pixels whose intermediates a block keeps in shared memory at a time. */
  CUF_GENERAL_STRETCH = 1024,
};
