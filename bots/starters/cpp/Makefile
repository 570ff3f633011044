CXXFLAGS ?= -O2 -Wall
# On Linux the program is static, so it needs nothing from the machine it runs on.
ifeq ($(shell uname),Linux)
LDFLAGS ?= -static
endif

bin/bot: $(wildcard *.cpp *.hpp)
	mkdir -p bin
	$(CXX) -std=c++17 $(CXXFLAGS) $(filter %.cpp,$^) $(LDFLAGS) -o $@
