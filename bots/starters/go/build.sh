#!/bin/sh
# Builds bin/bot for ARENA_TARGET, such as linux-aarch64. Unset, it builds for this machine.
set -eu

export CGO_ENABLED=0 # a static program, which needs nothing from the machine it runs on
go run ./generate

target=${ARENA_TARGET:-$(go env GOOS)-$(go env GOARCH)}
system=${target%%-*}
machine=${target#*-}
case $system in macos) system=darwin ;; esac
case $machine in x86_64) machine=amd64 ;; aarch64) machine=arm64 ;; esac
GOOS=$system GOARCH=$machine go build -ldflags=-s -o bin/bot .
