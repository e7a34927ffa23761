C     Fortran 77, with its input and output, through the IR and C.
C RUN: %weftfc -std=legacy --weft-backend=c %s %agrees_with_gfortran
C RUN: weft print --as=c %s | FileCheck %s
C CHECK: __asm__("_gfortran_st_write")
      PROGRAM WHOLE
      CHARACTER*12 LINES(3), WORD*5, TWICE*10
      COMPLEX Z
      LOGICAL THERE
      REAL GRID(0:3,2), FLAT(8)
      EQUIVALENCE (GRID, FLAT)
      COMMON /STATE/ COUNT, K
      EXTERNAL TWICE
      INTRINSIC SQRT
      DATA FLAT /4*1.5, 4*-2.0/, WORD /'weft'/
      HALF(X) = X/2 + K
      WRITE (LINES, 100) (GRID(I,1) + GRID(I,2)*I, I = 0, 2)
  100 FORMAT (5HVALUE, F7.2)
      READ (LINES(2), '(5X, F7.2)') X
      Z = CMPLX(X, 2.0)/(1.0, -3.0)
      PRINT *, LINES, X, Z, ABS(Z), HALF(COUNT), TWICE(WORD(2:4))
      OPEN (9, STATUS='SCRATCH', ACCESS='DIRECT', RECL=32)
      WRITE (9, REC=2) FLAT
      INQUIRE (9, OPENED=THERE, NEXTREC=NEXT)
      READ (9, REC=7, ERR=10) X
      STOP 1
   10 READ (9, REC=2, IOSTAT=J) X
      CLOSE (9)
      ASSIGN 40 TO LABEL
      CALL CHOOSE(X, SQRT, *20, *30)
   20 PRINT *, 'first'
   30 CALL AGAIN(J)
      IF (J - 7) 20, 35, 20
   35 GO TO LABEL, (20, 40)
   40 GO TO (20, 50), INDEX(WORD, 'e')
   50 PRINT '(L2, 2I3, F6.2)', THERE, NEXT, J, X
      END
      CHARACTER*(*) FUNCTION TWICE(TEXT)
      CHARACTER*(*) TEXT
      TWICE = TEXT // '-' // TEXT
      END
      SUBROUTINE CHOOSE(X, F, *, *)
      SAVE CALLS
      X = F(X)
      CALLS = 7
      RETURN 2
      ENTRY AGAIN(N)
      N = CALLS
      END
      BLOCK DATA
      COMMON /STATE/ A, L
      DATA A, L /9.0, 3/
      END
