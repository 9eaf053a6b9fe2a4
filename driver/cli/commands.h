/* Each command takes its own arguments, with its name in argv[0], and returns the exit status. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

int command_run(int argc, char **argv);
int command_list(int argc, char **argv);
int command_explain(int argc, char **argv);
int command_debug(int argc, char **argv);
int command_shrink(int argc, char **argv);
int command_report(int argc, char **argv);
int command_summary(int argc, char **argv);
int command_record(int argc, char **argv);
int command_exec(int argc, char **argv);
int command_generate(int argc, char **argv);
int command_convert(int argc, char **argv);
int command_grade(int argc, char **argv);

#endif
