// Looking ahead: `arena engine` has the rules of the five games. The manual's "Look ahead" page lists its requests.
#pragma once

#include <unistd.h>

#include <cstdio>

#include "json.hpp"

// Sends a request about the turn, such as R"({"ask": "search"})". The first call starts the engine.
inline Json ask(const Json& turn, const std::string& request) {
  static std::FILE *requests, *answers;
  static std::int64_t known_turn = -1;
  if (!requests) {
    int in[2], out[2];
    if (pipe(in) || pipe(out)) throw std::runtime_error("arena engine cannot be started");
    if (fork() == 0) {
      dup2(in[0], 0), dup2(out[1], 1), close(in[1]), close(out[0]);
      execlp("arena", "arena", "engine", nullptr);
      std::perror("arena engine");
      _exit(127);
    }
    close(in[0]), close(out[1]);
    requests = fdopen(in[1], "w"), answers = fdopen(out[0], "r");
  }
  std::ostringstream line;
  line << '{';
  if (known_turn != turn["id"].number) line << "\"turn\": " << turn << ", ";
  known_turn = turn["id"].number;
  for (const char letter : request.substr(request.find('{') + 1)) line << (letter == '\n' ? ' ' : letter);
  std::fprintf(requests, "%s\n", line.str().c_str());
  std::fflush(requests);
  std::string text;
  for (int letter; (letter = std::getc(answers)) != '\n'; text += char(letter)) {
    if (letter == EOF) throw std::runtime_error("arena engine has ended");
  }
  Json answer = Json::parse(text);
  if (const Json* error = answer.find("error")) {
    known_turn = -1;  // It may be the turn that was refused.
    throw std::runtime_error("arena engine: " + error->text);
  }
  return answer;
}
