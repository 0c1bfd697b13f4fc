/* The table of commands, and the help that comes from it. */
#include "commands.h"
#include "values.h"

#include <limits.h>
#include <strings.h>

enum {
    ANY = INT_MAX,
    OPENING = READING | PARSING | ENDING,
    CHOOSING = OPENING | DECODING | SELECTING | FILTERING | JOINING,
    SHOWING = CHOOSING | PRINTING,
};

typedef struct command {
    const char *name, *operands;
    int least, most; /* operands */
    unsigned groups;
    int (*run)(settings *s);
    const char *summary, *details, *examples;
} command;

#define ROWS_GO                                                                                    \
    "Rows go to a terminal as a table, and anywhere else as JSON Lines, unless --to\n"             \
    "says otherwise.\n"

static const command commands[] = {
    {"schema", "FILE...", 1, ANY, OPENING | SELECTING | JOINING | DESCRIBING, run_schema,
     "show the columns, their types and the metadata",
     "With --simple or --type, an arrow leads from each stored type to the one read.\n"
     "Of several inputs it shows the columns in which they meet.\n",
     "  nock schema trips.arrow\n"
     "  nock schema --simple trips.arrow\n"
     "  nock schema --json trips.arrow | jq -r '.fields[].name'\n"},
    {"info", "FILE", 1, 1, OPENING | DESCRIBING | INSPECTING, run_info,
     "show how a file is stored and what takes its space",
     "Of Arrow and Parquet it reads only metadata. Of text it shows the dialect.\n",
     "  nock info trips.arrow\n"
     "  nock info --batches --json trips.arrow | jq '.messages[].rows'\n"},
    {"count", "FILE...", 1, ANY, OPENING | DECODING | FILTERING | JOINING, run_count, "count rows",
     "Of Arrow and Parquet it reads only metadata, and the columns of --where.\n"
     "For one file or folder it prints just the number.\n",
     "  nock count trips.arrow\n"
     "  nock count logs/*.arrow\n"
     "  nock count --where 'fare is null' trips/\n"},
    {"head", "FILE...", 1, ANY, SHOWING | COUNTING, run_head, "show the first rows", ROWS_GO,
     "  nock head trips.arrow\n"
     "  nock head --delimiter ';' --encoding windows-1252 export.csv\n"
     "  nock head -1 --to record dataset/train\n"
     "  nock head -n 3 --columns city,fare --to csv trips.arrow\n"},
    {"tail", "FILE...", 1, ANY, SHOWING | COUNTING | FOLLOWING, run_tail, "show the last rows",
     "Of a file, only the last batches are read.\n" ROWS_GO,
     "  nock tail -n 3 trips.arrow\n"
     "  nock tail --follow recording.arrows\n"},
    {"cat", "FILE...", 1, ANY, SHOWING, run_cat, "show all rows", ROWS_GO,
     "  nock cat trips.arrow | jq .fare\n"
     "  nock cat --where \"city in ('Oslo', 'Lima')\" --drop tags trips.arrow\n"
     "  nock cat --rows 100:200 --to csv trips.arrow\n"},
    {"stats", "FILE...", 1, ANY, SHOWING, run_stats,
     "show each column's nulls, range, mean and distinct values",
     "A terminal also gets a histogram or the most common text. Anywhere else the rows\n"
     "are JSON Lines, unless --to says otherwise. Above 100,000, distinct is an\n"
     "estimate within 2%, and is marked as one.\n",
     "  nock stats trips.arrow\n"
     "  nock stats --where \"city = 'Oslo'\" --to csv trips.arrow\n"},
    {"validate", "FILE...", 1, ANY, OPENING | DECODING | VALIDATING, run_validate,
     "check every value", "It goes on past a bad file, and exits with 1 if there was any.\n",
     "  nock validate *.arrow\n"
     "  nock validate --strict - < trips.arrow\n"},
    {"diff", "A B", 2, 2, CHOOSING | COMPARING, run_diff,
     "compare the schemas and values of two files",
     "Batching, compression, framing and the order of dictionaries do not count. The\n"
     "exit status is 0 if the files are equal, 1 if they differ and 2 on trouble.\n",
     "  nock diff monday.arrow tuesday.arrow\n"
     "  nock diff --ignore-types from_polars.arrow from_pandas.arrow\n"},
    {"convert", "IN... OUT", 2, ANY, SHOWING | WRITING | CONVERTING, run_convert,
     "convert, join, recompress or cut files",
     "The suffix of OUT gives its type. It appears whole or not at all. One that\n"
     "exists is replaced only with --force, or if it is the sole input and no text.\n",
     "  nock convert trips.csv trips.parquet\n"
     "  nock convert --compression zstd trips.arrow trips.arrow\n"
     "  nock convert parts/*.arrow all.arrow\n"
     "  nock convert --unify months/ all.arrow\n"
     "  nock convert --append today.arrow all.arrow\n"
     "  nock convert --columns id,fare trips.arrow fares.csv\n"},
    {"recover", "IN OUT", 2, 2, READING | DECODING | WRITING, run_recover,
     "save the whole batches of a truncated or damaged file",
     "It says what was saved and what was not, and never changes IN.\n",
     "  nock recover crashed.arrow saved.arrow\n"},
};

enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static void print_overview(FILE *to) {
    fputs("nock looks at, checks and converts Arrow, Parquet, CSV and JSON files.\n\n"
          "Usage: nock COMMAND [OPTION]... FILE...\n\nCommands:\n",
          to);
    for (int i = 0; i < COMMAND_COUNT; i++)
        fprintf(to, "  %-10s%s\n", commands[i].name, commands[i].summary);
    fputs("\nA FILE of - is standard input or output, and a folder stands for its data files.\n"
          "'nock COMMAND --help' lists a command's options with examples, and\n"
          "'nock --version' tells what this build can do.\n",
          to);
}

static void print_help(const command *c) {
    printf("Usage: nock %s [OPTION]... %s\n\n%c%s.\n%s\nOptions:\n", c->name, c->operands,
           c->summary[0] - 'a' + 'A', c->summary + 1, c->details);
    print_options(c->groups);
    printf("\nExamples:\n%s", c->examples);
}

static void print_version(void) {
    printf("nock %s\ncodecs:", nock_version());
    for (nock_compression codec = NOCK_UNCOMPRESSED; codec <= NOCK_LZ4_RAW; codec++)
        if (nock_compression_available(codec)) printf(" %s", nock_compression_name(codec));
    printf("\nfile types:");
    for (int i = 0; nock_file_type_name(i); i++) printf(" %s", nock_file_type_name(i));
    printf("\nSIMD: %s\n", nock_simd_tier());
}

static const command *find_command(const char *word, nock_error *err) {
    const char *names[COMMAND_COUNT];
    for (int i = 0; i < COMMAND_COUNT; i++) {
        if (strcasecmp(word, commands[i].name) == 0) return &commands[i];
        names[i] = commands[i].name;
    }
    if (strpbrk(word, "./"))
        nock_fail(err, NOCK_MISUSE, "a command comes first, as in 'nock head %s'", word);
    fail_unknown("command", word, names, COMMAND_COUNT, err);
    return NULL;
}

static bool check_operands(const command *c, const settings *s, nock_error *err) {
    if (s->file_count < c->least || s->file_count > c->most)
        return nock_fail(err, NOCK_MISUSE, "%s takes %s, but got %s", c->name, c->operands,
                         count_of(s->file_count, "file").text);
    int inputs = s->file_count - (c->groups & WRITING ? 1 : 0), pipes = 0;
    for (int i = 0; i < inputs; i++) pipes += is_standard(s->files[i]);
    return pipes < 2 || nock_fail(err, NOCK_MISUSE, "standard input can be read only once");
}

static int run_command(const command *c, int argc, char **argv) {
    nock_error err = {0};
    settings s;
    int status = STATUS_OK;
    if (settings_parse(&s, c->groups, argc, argv, &err) && s.help) {
        print_help(c);
    } else if (!err.code && check_operands(c, &s, &err)) {
        status = c->run(&s);
    } else {
        note("%s", err.message);
        fprintf(stderr, "Try 'nock %s --help'.\n", c->name);
        status = STATUS_USAGE;
    }
    settings_free(&s);
    return status;
}

static bool is_one_of(const char *word, const char *letter, const char *name) {
    return strcmp(word, letter) == 0 || strcmp(word, name) == 0 || strcmp(word, name + 2) == 0;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return STATUS_USAGE;
    }
    nock_error err = {0};
    bool help = is_one_of(argv[1], "-h", "--help"), version = is_one_of(argv[1], "-V", "--version");
    const command *c = version || (help && argc == 2) ? NULL : find_command(argv[1 + help], &err);
    terminal_start(c && c->run == run_diff ? STATUS_USAGE : STATUS_FAILED);
    if (c && !help) return terminal_finish(run_command(c, argc - 1, argv + 1));
    if (c)
        print_help(c);
    else if (version)
        print_version();
    else if (!err.code)
        print_overview(stdout);
    return terminal_finish(report(&err));
}
