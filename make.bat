@echo off
rem The Makefile's run, test and train-setup, for cmd and PowerShell: .\make run
setlocal
cd /d "%~dp0"
set VENV_PYTHON=.venv\Scripts\python.exe
if "%~1" == "" goto run
if "%~1" == "run" goto run
if "%~1" == "test" goto test
if "%~1" == "train-setup" goto train-setup
echo Usage: .\make run, .\make test or .\make train-setup 1>&2
exit /b 2

:run
call :install app .
if errorlevel 1 exit /b 1
%VENV_PYTHON% -m nplm_tui
exit /b %errorlevel%

:test
rem Some machines have no PyTorch to install. There, the tests that need it are skipped.
call :install test .[dev]
if errorlevel 2 call :install test .[test]
if errorlevel 1 exit /b 1
%VENV_PYTHON% -m pytest -q --numprocesses=auto --maxprocesses=3 --dist=worksteal
exit /b %errorlevel%

:train-setup
call :install train .[train]
exit /b %errorlevel%

rem Installs the second argument, unless pyproject.toml is as it was when that was last done.
rem Returns 1 if there is no Python that will do, and 2 if pip fails.
:install
%VENV_PYTHON% -c "import filecmp, sys; sys.exit(not filecmp.cmp('pyproject.toml', '.venv/.%1'))" >nul 2>&1
if not errorlevel 1 exit /b 0
%VENV_PYTHON% -m ensurepip >nul 2>&1
if errorlevel 1 call :venv
if errorlevel 1 exit /b 1
%VENV_PYTHON% -m pip install --editable %2
if errorlevel 1 exit /b 2
copy /y pyproject.toml .venv\.%1 >nul
exit /b 0

:venv
py --version >nul 2>&1
if not errorlevel 1 if not defined PYTHON set PYTHON=py
if not defined PYTHON set PYTHON=python
"%PYTHON%" -c "import sys; sys.exit(sys.version_info < (3, 11))"
if errorlevel 1 echo nplm-tui needs Python 3.11 or later. Install it, or set PYTHON to its path. 1>&2
if errorlevel 1 exit /b 1
"%PYTHON%" -m venv --clear .venv
exit /b %errorlevel%
