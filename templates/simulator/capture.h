// Collects what the native kernel prints.
#ifndef RHLS_SIM_CAPTURE_H
#define RHLS_SIM_CAPTURE_H

#include <cstdio>
#include <iostream>
#include <string>
#include <utility>

namespace rhls {

// The hardware has one stream of text, so standard output and standard error go to one here.
class Capture : std::streambuf {
public:
    Capture() : file_(open_memstream(&text_, &size_)) {}

    void begin() {
        std::rewind(file_);
        output_ = std::exchange(stdout, file_);
        error_ = std::exchange(stderr, file_);
        cout_ = std::cout.rdbuf(this);
        cerr_ = std::cerr.rdbuf(this);
    }

    std::string end() {
        stdout = output_;
        stderr = error_;
        std::cout.rdbuf(cout_);
        std::cerr.rdbuf(cerr_);
        std::fflush(file_);
        return std::string(text_, size_);
    }

private:
    int overflow(int letter) override { return letter == EOF ? 0 : std::fputc(letter, file_); }

    std::streambuf *cout_ = nullptr, *cerr_ = nullptr;
    char* text_ = nullptr;
    size_t size_ = 0;
    FILE *file_, *output_ = nullptr, *error_ = nullptr;
};

}  // namespace rhls

#endif
