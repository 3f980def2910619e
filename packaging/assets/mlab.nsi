; For one user, with no administrator. /S is silent, and /D=FOLDER, given last, says where.
Target amd64-unicode
SetCompressor ${SOLID} lzma
RequestExecutionLevel user
ManifestDPIAware true
Name "mlab"
OutFile "${OUT}"
BrandingText "mlab ${VERSION}"
InstallDir "$LOCALAPPDATA\Programs\mlab"

!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\mlab"
!define PYTHON "$INSTDIR\python\pythonw.exe" ; the one with no console window
!define ARGUMENTS "-I -B -m mlab"
InstallDirRegKey HKCU "${LISTING}" "InstallLocation"

VIProductVersion "${VERSION}.0"
VIAddVersionKey "ProductName" "mlab"
VIAddVersionKey "FileDescription" "mlab setup"
VIAddVersionKey "FileVersion" "${VERSION}"
VIAddVersionKey "LegalCopyright" "MIT licence"

!include MUI2.nsh
!include LogicLib.nsh
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${PYTHON}"
!define MUI_FINISHPAGE_RUN_PARAMETERS "${ARGUMENTS}"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Refuse why
  MessageBox MB_ICONSTOP "${why}" /SD IDOK
  SetErrorLevel 2
  Abort "${why}"
!macroend

; Only folders that are marked as mlab's are ever deleted, and never while it runs.
!macro RemoveProgram
  ${If} ${FileExists} "$INSTDIR\python\mlab-edition"
    ClearErrors
    FileOpen $0 "$INSTDIR\python\python311.dll" a
    ${If} ${Errors}
      !insertmacro Refuse "mlab is running. Close it, and try again."
    ${EndIf}
    FileClose $0
    RMDir /r "$INSTDIR\python"
    RMDir /r "$INSTDIR\licences"
  ${EndIf}
!macroend

!macro Associate suffix words
  WriteRegStr HKCU "Software\Classes\.${suffix}" "" "mlab.${suffix}"
  WriteRegStr HKCU "Software\Classes\mlab.${suffix}" "" "${words}"
  WriteRegStr HKCU "Software\Classes\mlab.${suffix}\DefaultIcon" "" "$INSTDIR\mlab.ico"
  WriteRegStr HKCU "Software\Classes\mlab.${suffix}\shell\open" "FriendlyAppName" "mlab"
  WriteRegStr HKCU "Software\Classes\mlab.${suffix}\shell\open\command" "" '"${PYTHON}" ${ARGUMENTS} "%1"'
!macroend

!macro Dissociate suffix
  DeleteRegKey HKCU "Software\Classes\mlab.${suffix}"
  ReadRegStr $0 HKCU "Software\Classes\.${suffix}" ""
  ${If} $0 == "mlab.${suffix}"
    DeleteRegKey HKCU "Software\Classes\.${suffix}"
  ${EndIf}
!macroend

!macro TellExplorer
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  !insertmacro RemoveProgram
  ${If} ${FileExists} "$INSTDIR\python\*.*"
  ${OrIf} ${FileExists} "$INSTDIR\licences\*.*"
    !insertmacro Refuse "$INSTDIR already has a folder named python or licences. Choose another."
  ${EndIf}
  SetOutPath "$INSTDIR\python" ; the mark comes first, so a broken install can be mended
  File "${PAYLOAD}/python/mlab-edition"
  SetOutPath "$INSTDIR"
  File /r "${PAYLOAD}/*"
  File "${ICON}"
  WriteUninstaller "$INSTDIR\uninstall.exe"

  SetOutPath "$DOCUMENTS" ; where mlab starts
  CreateShortcut "$SMPROGRAMS\mlab.lnk" "${PYTHON}" "${ARGUMENTS}" "$INSTDIR\mlab.ico"
  !insertmacro Associate mlab "mlab run"
  !insertmacro Associate mlesson "mlab lesson"
  !insertmacro TellExplorer

  WriteRegStr HKCU "${LISTING}" "DisplayName" "mlab"
  WriteRegStr HKCU "${LISTING}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${LISTING}" "DisplayIcon" "$INSTDIR\mlab.ico"
  WriteRegStr HKCU "${LISTING}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${LISTING}" "UninstallString" '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${LISTING}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${LISTING}" "EstimatedSize" ${KILOBYTES}
  WriteRegDWORD HKCU "${LISTING}" "NoModify" 1
  WriteRegDWORD HKCU "${LISTING}" "NoRepair" 1
SectionEnd

; Settings, autosaves and anything else that the user made are left.
Section Uninstall
  !insertmacro RemoveProgram
  Delete "$INSTDIR\mlab.cmd"
  Delete "$INSTDIR\mlab.ico"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\mlab.lnk"
  !insertmacro Dissociate mlab
  !insertmacro Dissociate mlesson
  !insertmacro TellExplorer
  DeleteRegKey HKCU "${LISTING}"
SectionEnd
