; build.py defines PROGRAM (the folder to pack), SETUP (the file to write) and VERSION.
Target amd64-unicode
SetCompressor /SOLID lzma
RequestExecutionLevel user
ManifestDPIAware true

!include LogicLib.nsh
!include MUI2.nsh
!include WinMessages.nsh
!include WinVer.nsh

!define NAME "Credal Classifier"
!define CLASSES "Software\Classes"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\CredalClassifier"
!define PYTHON "$INSTDIR\runtime\python.exe"
!define WINDOW "$INSTDIR\runtime\pythonw.exe"
!define ICON "$INSTDIR\runtime\credal.ico"

Name "${NAME}"
BrandingText "${NAME} ${VERSION}"
OutFile "${SETUP}"
InstallDir "$LOCALAPPDATA\Programs\${NAME}"
InstallDirRegKey HKCU "${LISTING}" InstallLocation

!define MUI_ICON "${PROGRAM}/runtime/credal.ico"
!define MUI_UNICON "${PROGRAM}/runtime/credal.ico"
!define MUI_WELCOMEPAGE_TEXT "This installs ${NAME} for you alone. It needs no administrator, and takes a few minutes."
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!define MUI_FINISHPAGE_RUN_PARAMETERS "-m credal_gui"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A running program's file cannot be opened for writing.
!macro WaitUntilClosed FILE
  ${DoWhile} ${FileExists} "${FILE}"
    ClearErrors
    FileOpen $0 "${FILE}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL "${NAME} is running. Close it, then choose Retry." /SD IDCANCEL IDCANCEL`
      Abort
    ${EndIf}
  ${Loop}
!macroend

!macro WaitForBothPrograms
  !insertmacro WaitUntilClosed "${WINDOW}"
  !insertmacro WaitUntilClosed "${PYTHON}"
!macroend

; Only what the setup put there: the user may keep files in the folder itself.
!macro RemoveProgram
  RMDir /r "$INSTDIR\licences"
  RMDir /r "$INSTDIR\runtime"
  Delete "$INSTDIR\bin\credal.exe"
  RMDir "$INSTDIR\bin"
!macroend

!macro EditPath ACTION
  nsExec::Exec '"${PYTHON}" "$INSTDIR\runtime\user_path.py" ${ACTION} "$INSTDIR\bin"'
  Pop $0
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

!macro Associate SUFFIX KIND
  WriteRegStr HKCU "${CLASSES}\${SUFFIX}" "" "CredalClassifier.${KIND}"
  WriteRegStr HKCU "${CLASSES}\CredalClassifier.${KIND}" "" "${NAME} ${KIND}"
  WriteRegStr HKCU "${CLASSES}\CredalClassifier.${KIND}\DefaultIcon" "" "${ICON}"
  WriteRegStr HKCU "${CLASSES}\CredalClassifier.${KIND}\shell\open" FriendlyAppName "${NAME}"
  WriteRegStr HKCU "${CLASSES}\CredalClassifier.${KIND}\shell\open\command" "" '"${WINDOW}" -m credal_gui "%1"'
!macroend

!macro Dissociate SUFFIX KIND
  ReadRegStr $0 HKCU "${CLASSES}\${SUFFIX}" ""
  ${If} $0 == "CredalClassifier.${KIND}"
    DeleteRegKey HKCU "${CLASSES}\${SUFFIX}"
  ${EndIf}
  DeleteRegKey HKCU "${CLASSES}\CredalClassifier.${KIND}"
!macroend

!macro AnnounceAssociations
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Function .onInit
  ${IfNot} ${AtLeastWin10}
    MessageBox MB_OK "${NAME} needs Windows 10 or later." /SD IDOK
    Abort
  ${EndIf}
FunctionEnd

Section
  !insertmacro WaitForBothPrograms
  ${If} ${FileExists} "${ICON}"
    !insertmacro RemoveProgram
  ${ElseIf} ${FileExists} "$INSTDIR\runtime\*.*"
  ${OrIf} ${FileExists} "$INSTDIR\licences\*.*"
    MessageBox MB_OK "$INSTDIR holds a folder runtime or licences that this setup did not make. Move it, then try again." /SD IDOK
    Abort
  ${EndIf}
  ; The icon marks the folders as ours, so it comes first: an install may be cut short.
  SetOutPath "$INSTDIR\runtime"
  File "${PROGRAM}/runtime/credal.ico"
  SetOutPath "$INSTDIR"
  File /r "${PROGRAM}/*"
  WriteUninstaller "$INSTDIR\uninstall.exe"

  WriteRegStr HKCU "${LISTING}" DisplayName "${NAME}"
  WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${LISTING}" DisplayIcon "${ICON}"
  WriteRegStr HKCU "${LISTING}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegDWORD HKCU "${LISTING}" NoModify 1
  WriteRegDWORD HKCU "${LISTING}" NoRepair 1
  !insertmacro Associate .credalproj project
  !insertmacro Associate .credal model
  !insertmacro AnnounceAssociations
  !insertmacro EditPath add

  ; The shortcut starts in this folder, and so do the file dialogs.
  StrCpy $OUTDIR "$DOCUMENTS"
  CreateShortcut "$SMPROGRAMS\${NAME}.lnk" "${WINDOW}" "-m credal_gui" "${ICON}"

  ; If this fails, the program compiles what it needs when it first needs it.
  DetailPrint "Preparing the calculations for this computer. This takes a few minutes."
  nsExec::Exec '"${PYTHON}" -m credal_gui.precompile'
  Pop $0
SectionEnd

Section Uninstall
  !insertmacro WaitForBothPrograms
  !insertmacro EditPath remove
  !insertmacro Dissociate .credalproj project
  !insertmacro Dissociate .credal model
  !insertmacro AnnounceAssociations
  DeleteRegKey HKCU "${LISTING}"
  Delete "$SMPROGRAMS\${NAME}.lnk"
  !insertmacro RemoveProgram
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
SectionEnd
