// Times voro++ on the cells of sites in a box.
//
// Input: doubles, three each for the box's low corner, its high corner and every site.
// Output: JSON with the least seconds of RUNS passes that only make the cells; then, from a further pass, their volume,
// how many break Euler's formula and, if a second argument is given, the corners of each.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <voro++/voro++.hh>

using Point = std::array<double, 3>;

template <typename Visit> static void each_cell(const std::vector<Point> &input, Visit visit)
{
    const Point &low = input[0], &high = input[1];
    voro::pre_container sites(low[0], high[0], low[1], high[1], low[2], high[2], false, false, false);
    for (size_t i = 2; i < input.size(); i++)
        sites.put(static_cast<int>(i), input[i][0], input[i][1], input[i][2]);
    int nx, ny, nz;
    sites.guess_optimal(nx, ny, nz);
    voro::container grid(low[0], high[0], low[1], high[1], low[2], high[2], nx, ny, nz, false, false, false, 8);
    sites.setup(grid);

    voro::voronoicell cell;
    voro::c_loop_all loop(grid);
    for (bool more = loop.start(); more; more = loop.inc())
        if (grid.compute_cell(cell, loop))
            visit(cell, input[loop.pid()]);
}

static double seconds_for_cells(const std::vector<Point> &input)
{
    auto start = std::chrono::steady_clock::now();
    each_cell(input, [](voro::voronoicell &, const Point &) {});
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

static void print_corners(voro::voronoicell &cell, const Point &site)
{
    std::vector<double> corners;
    cell.vertices(site[0], site[1], site[2], corners);
    for (size_t i = 0; i < corners.size(); i += 3)
        std::printf("%c[%.17g,%.17g,%.17g]", i ? ',' : '[', corners[i], corners[i + 1], corners[i + 2]);
    std::printf("]");
}

int main(int argc, char **argv)
{
    std::vector<Point> input;
    for (Point point; argc > 1 && std::fread(point.data(), sizeof point, 1, stdin) == 1;)
        input.push_back(point);
    if (input.size() < 3) {
        std::fprintf(stderr, "Usage: voro RUNS [corners] <POINTS\n");
        return 2;
    }
    double seconds = seconds_for_cells(input), volume = 0;
    for (int run = 1; run < std::atoi(argv[1]); run++)
        seconds = std::min(seconds, seconds_for_cells(input));

    int open = 0, printed = 0;
    std::printf("{\"seconds\":%.9f,\"corners\":[", seconds);
    each_cell(input, [&](voro::voronoicell &cell, const Point &site) {
        volume += cell.volume();
        open += cell.p - cell.number_of_edges() + cell.number_of_faces() != 2;
        if (argc > 2) {
            std::printf("%s", printed++ ? "," : "");
            print_corners(cell, site);
        }
    });
    std::printf("],\"volume\":%.17g,\"open\":%d}\n", volume, open);
}
